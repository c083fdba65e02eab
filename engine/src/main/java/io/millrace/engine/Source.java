package io.millrace.engine;

import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * Rows that a job pulls, such as a file's. The job reads them on a thread of its own, waits when its ring is full, and closes the
 * source. If the job ends during a {@link #next} that an interrupt doesn't stop, {@link #close} comes from another thread.
 */
public interface Source extends Closeable {
    /** The schema of every row. */
    Schema schema();

    /**
     * Fills the row, which starts as all NULL and is valid until the call returns. It may wait for data.
     *
     * @return false at the end of the input
     * @throws BadRowException for a record that can't be read; its message says where the record is, and the next call goes on after it
     * @throws UnavailableException if its server is unavailable; the job calls again after a while
     * @throws IOException if reading can't go on, which fails the job
     */
    boolean next(RowWriter row) throws IOException;

    /** Where the last record stood, good or bad, such as its line. */
    long position();

    /** Formats a {@link #position} for an error message, such as {@code trades.csv line 17}. Any thread may call it. */
    String describe(long position);

    /**
     * Whether its rows come as things happen. The job reads such a source on a thread of its own, so that its silence holds no other
     * back, and merges only the others by event time.
     */
    default boolean isLive() {
        return false;
    }

    /** Called once, on the thread that starts the job, when the pipeline has passed every check and before any sink is opened. */
    default void open() throws IOException {}

    /** What it reads, if another run could read the same rows. It is called after {@link #open}, on the same thread. */
    default Optional<SourceOrigin> origin() throws IOException {
        return Optional.empty();
    }

    /**
     * Called after {@link #open} where a journal already has some of its records. A source that returns true goes on after the one at
     * this {@link #position} or, like a live one by default, from wherever it is. One that returns false is read from its start: the
     * job passes over the records that it has had, and refuses to start if they have changed.
     */
    default boolean resumeAfter(long position) throws IOException {
        return isLive();
    }

    /**
     * Called in place of {@link #open} where {@link Job#update} keeps a running source for this one, on the updating thread.
     *
     * @throws IOException if that one's rows won't do for the new pipeline, which refuses the update
     * @throws RestartRequiredException if they will do after a start
     */
    default void checkStandIn(Source running) throws IOException {}

    /**
     * Whether a restart may give its records again, as where an interrupted load starts from its first row. To skip one that can't be read is
     * then not enough, and the error says so. Any thread may call it.
     */
    default boolean mayRepeatRecords() {
        return false;
    }

    /**
     * Whether it gives all its records anew, from the first, after an {@link UnavailableException} and at a restart before its end. The lookups in
     * such a table forget its earlier rows. Where any other step has had those, the job fails, and a restart takes consent. Any thread may call it.
     */
    default boolean startsOver() {
        return false;
    }
}
