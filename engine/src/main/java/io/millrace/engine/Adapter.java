package io.millrace.engine;

import io.millrace.engine.internal.adapt.ConsumerSink;
import io.millrace.engine.internal.adapt.DemandSink;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.adapt.IterableSource;
import io.millrace.engine.internal.adapt.ObjectCodec;
import io.millrace.engine.internal.adapt.RecordCodec;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.Map;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns Java objects into rows and back, and makes sources and sinks of them. Unlike rows, they make garbage. Immutable.
 *
 * @param <T> the objects
 */
public final class Adapter<T> {
    private final ObjectCodec<T> codec;

    private Adapter(ObjectCodec<T> codec) {
        this.codec = codec;
    }

    /**
     * For a record whose components are booleans, whole numbers, doubles, floats, BigDecimals, Instants, Strings, enums or byte arrays.
     * Its schema has a field for each, and a BigDecimal is a DECIMAL(38, 9). It reads any row that has those fields, where
     * {@code windowStart} also finds {@code window_start}.
     */
    public static <R extends Record> Adapter<R> ofRecord(Class<R> type) {
        return new Adapter<>(new RecordCodec<>(type, null));
    }

    /** The same, writing rows of this schema. Fields that the record lacks are NULL. */
    public static <R extends Record> Adapter<R> ofRecord(Class<R> type, Schema schema) {
        return new Adapter<>(new RecordCodec<>(type, schema));
    }

    /** For maps from field names to values as {@link Row#value} has them. A missing key is NULL, and an unknown one makes a bad row. */
    public static Adapter<Map<String, @Nullable Object>> ofMaps(Schema schema) {
        return new Adapter<>(new ObjectCodec.OfMaps(schema));
    }

    /** An adapter whose objects are copies of the rows. */
    public static Adapter<Row> ofRows(Schema schema) {
        return new Adapter<>(new ObjectCodec.OfRows(schema));
    }

    /** The schema of the rows that it writes. */
    public Schema schema() {
        return codec.schema();
    }

    /** Fills a publisher's row from an object, and publishes it. It throws {@link BadRowException} for a value that doesn't fit. */
    public void publish(Publisher publisher, T value) {
        codec.write(value, publisher.row());
        publisher.publish();
    }

    /** The object for a row, such as a check's answer. */
    public T read(Row row) {
        return codec.reader(row.schema()).apply(row);
    }

    /** A source that iterates once, on the job's thread, as fast as the job takes rows. */
    public Source source(Iterable<? extends T> values) {
        return new IterableSource<>(codec, values);
    }

    /** A live source that subscribes when the job starts, and asks for at most 256 values more than the job has taken. The publisher's error fails the job. */
    public Source source(Flow.Publisher<? extends T> values) {
        return new FlowSource<>(codec, values);
    }

    /** A sink that hands each row's object to a consumer. */
    public Sink sink(Consumer<? super T> consumer) {
        return new ConsumerSink<>(codec, consumer);
    }

    /** A new sink from which one reader pulls the objects. */
    public PullSink<T> pullSink() {
        return new DemandSink<>(codec);
    }
}
