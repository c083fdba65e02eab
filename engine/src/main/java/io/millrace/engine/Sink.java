package io.millrace.engine;

import io.millrace.row.Row;
import io.millrace.row.Schema;

/**
 * Takes a stream's rows. A job calls it from one thread at a time, and anything that it throws fails the job. Give each
 * stream a sink of its own.
 */
@FunctionalInterface
public interface Sink {
    /** Takes a row, which is valid until the call returns; {@link Row#copy()} keeps it. */
    void accept(Row row) throws Exception;

    /** Called before the first row, on the thread that starts the job, once the pipeline has passed every check. */
    default void open(Schema schema) throws Exception {}

    /** Called after some rows, at the latest when no more are waiting. */
    default void flush() throws Exception {}

    /** Called before {@link #close} if the job has failed by then, so that a sink can tell a cut-off stream from a whole one. */
    default void abort(JobFailedException cause) throws Exception {}

    /** Called once for each successful {@link #open}, whether the job ended well or not. */
    default void close() throws Exception {}

    /** Whether a call may wait, as on a disk or a network. A staged job gives such a sink a thread of its own. */
    default boolean mayBlock() {
        return false;
    }
}
