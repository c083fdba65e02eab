package io.millrace.engine.internal.adapt;

import io.millrace.row.Row;
import java.util.function.Consumer;

/**
 * Hands objects to a consumer.
 *
 * @param <T> the objects
 */
public record ConsumerSink<T>(ObjectCodec<T> codec, Consumer<? super T> consumer) implements ObjectSink {
    @Override
    public void accept(Row row) {
        consumer.accept(codec.reader(row.schema()).apply(row));
    }
}
