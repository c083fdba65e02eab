package io.millrace.engine.internal.adapt;

import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads an {@link Iterable}.
 *
 * @param <T> its values
 */
public final class IterableSource<T> implements Source {
    private final ObjectCodec<T> codec;
    private final Iterable<? extends T> values;
    private @Nullable Iterator<? extends T> iterator;
    private long position;

    public IterableSource(ObjectCodec<T> codec, Iterable<? extends T> values) {
        this.codec = codec;
        this.values = Objects.requireNonNull(values, "values");
    }

    @Override
    public Schema schema() {
        return codec.schema();
    }

    @Override
    public boolean next(RowWriter row) {
        if (iterator == null) {
            iterator = values.iterator();
        }
        if (!iterator.hasNext()) {
            return false;
        }
        codec.writeAt(++position, iterator.next(), row);
        return true;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public String describe(long number) {
        return "value " + number;
    }

    @Override
    public void close() {}
}
