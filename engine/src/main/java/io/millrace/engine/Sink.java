package io.millrace.engine;

import io.millrace.engine.internal.commit.CommittingSink;
import io.millrace.engine.internal.graph.MarkedSink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Objects;

/**
 * Takes a stream's rows. A job calls it from one thread at a time, and anything that it throws fails the job. Give each
 * stream a sink of its own.
 */
@FunctionalInterface
public interface Sink {
    /** Takes a row, which is valid until the call returns; {@link Row#copy()} keeps it. */
    void accept(Row row) throws Exception;

    /** What the job calls for each row. By default it leaves the delivery out. */
    default void accept(Row row, Delivery delivery) throws Exception {
        accept(row);
    }

    /**
     * The fields by which it finds a row of this schema; none if it only adds rows. It matters where the rows come of a table's {@link Changes}:
     * each is then the insert, update or delete of one value of this key. It is called as the pipeline is built.
     */
    default List<String> key(Schema schema) {
        return List.of();
    }

    /** Called before the first row, on the thread that starts the job, once the pipeline has passed every check. */
    default void open(Schema schema) throws Exception {}

    /** Called after some rows, at the latest when no more are waiting. */
    default void flush() throws Exception {}

    /** Called before {@link #close} if the job has failed by then, so that a sink can tell a cut-off stream from a whole one. */
    default void abort(JobFailedException cause) throws Exception {}

    /** Called once for each successful {@link #open}, whether the job ended well or not. */
    default void close() throws Exception {}

    /** Whether a call may wait, as on a disk or a network. A job that is staged, or that replies, gives such a sink a thread of its own. */
    default boolean mayBlock() {
        return false;
    }

    /** A sink whose callback also learns each row's {@link Delivery}. */
    static Sink of(Callback callback) {
        return new Sink() {
            @Override
            public void accept(Row row) {
                throw new IllegalStateException("this sink needs each row's delivery: call accept(row, delivery)");
            }

            @Override
            public void accept(Row row, Delivery delivery) throws Exception {
                callback.accept(row, delivery);
            }
        };
    }

    /**
     * The sink, without the rows that recovery makes again. It then gets each row at most once, as a sender of orders must. The rows
     * that are kept from it count as its step's shed.
     */
    static Sink withoutRepeats(Sink sink) {
        return MarkedSink.of(sink).sparedRepeats();
    }

    /** The sink, as one that {@linkplain #mayBlock may block}. It is for a lambda, which can't say so itself. */
    static Sink blocking(Sink sink) {
        return MarkedSink.of(sink).blocking();
    }

    /** Called before it is opened, if it gets dead letters or late rows. Those are whole input rows, so a file is then for its owner alone. */
    default void keepPrivate() {}

    /**
     * A sink that writes to a server in transactions, on a thread of its own: each row exactly once if the job has a journal, and else at
     * least once. While the server is unavailable it tries again, and holds the job back once 4 MiB of rows wait.
     */
    static Sink committingTo(Destination destination) {
        return new CommittingSink(Objects.requireNonNull(destination, "destination"));
    }

    /** Takes rows with their deliveries. Both are valid until the call returns. */
    @FunctionalInterface
    interface Callback {
        /** Takes a row. */
        void accept(Row row, Delivery delivery) throws Exception;
    }
}
