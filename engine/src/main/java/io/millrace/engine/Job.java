package io.millrace.engine;

import io.millrace.row.RowWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A running {@link Pipeline}. Any thread may use it. Only Millrace implements this interface. */
public interface Job extends AutoCloseable {
    /** Where the job is now. */
    JobState state();

    /** A new publisher for the named input. Each producer thread takes its own. */
    Publisher publisher(String input);

    /** The job's counters as they are now. Reading them doesn't disturb the job. */
    JobMetrics metrics();

    /**
     * Copies what a keyed step holds for a key, once it has taken every row that was published before this call. The copy is made
     * between two rows on the step's own thread, which it holds up for that long.
     *
     * @param key a value or null for each key field, as {@link RowWriter#setValue} takes them
     * @throws IllegalStateException if the job has stopped, or from one of its callbacks
     */
    KeyState readState(String step, @Nullable Object... key);

    /** Like {@link #readState}, for up to {@code limit} keys of a step that is not partitioned. The job pauses for those keys alone. */
    List<KeyState> readKeys(String step, int limit);

    /**
     * Where rows wait for a step: the ring of the thread that it is the first on, the fullest of its workers' rings, or the queue of a sink
     * that commits to a server. Empty for a step that is called directly.
     */
    Optional<StageMetrics> backlogOf(String step);

    /**
     * Lets time move in an inline job that gets no rows, so that processing-time windows, clock timers and idle timeouts fire, and the replies of calls go on. A staged job does this by
     * itself, and one that has stopped has no need to.
     *
     * @throws JobFailedException if the job has failed
     */
    void poll();

    /** The sequence of the last entry in the journal. This method and the next two throw {@link IllegalStateException} without one. */
    long acceptedSequence();

    /** Waits until every row that was published before this call is in the journal, and returns {@link #acceptedSequence}. */
    long awaitAccepted() throws InterruptedException;

    /**
     * Takes a checkpoint after every row that was published before this call, waits until it is on disk, and returns its sequence.
     * Rows flow meanwhile.
     *
     * @throws JournalException if it can't be written; the job goes on
     */
    long checkpoint() throws InterruptedException;

    /** An {@link #update(Pipeline, UpdateOptions) update} that consents to nothing. */
    default long update(Pipeline next) throws InterruptedException {
        return update(next, UpdateOptions.defaults());
    }

    /**
     * Swaps a journaled job's pipeline at one sequence, and returns the last that is the old one's. The calling thread builds the new state while
     * the old version runs on. Publishers stay valid, and the job keeps its options. Checkpoints and other updates wait until it returns.
     *
     * <p>It throws whatever a start of that pipeline would. The old version then runs on, unless the job itself has failed or stopped.
     *
     * @throws RestartRequiredException if the change takes a stop and a start
     * @throws InterruptedException if an interrupt comes before the swap, which then doesn't happen
     * @throws IllegalStateException if the job has no journal or stops first, or from one of its callbacks
     */
    long update(Pipeline next, UpdateOptions options) throws InterruptedException;

    /** Why the job failed, if it has. */
    Optional<JobFailedException> failure();

    /**
     * Waits until the job has stopped, which it does by itself once every input is a {@link Source} that has ended.
     *
     * @throws JobFailedException if it failed
     */
    void awaitEnd() throws InterruptedException;

    /**
     * Ends the inputs, which fires every open window; waits for all rows to reach their sinks; closes the sinks; and frees the
     * state. Waiting producers are released at once. It may be called again, but not from a callback. A job with a journal ends no input: it takes a checkpoint, and its windows go on after the restart.
     *
     * <p>It waits no longer than {@link JobOptions#closeTimeout}. An inline job fires its last windows on the closing thread, so there the limit
     * bounds only the wait for other callers.
     *
     * @throws JobFailedException if the job failed, or did not drain in time
     */
    @Override
    void close();

    /** Closes the job and, even if it has a journal, ends its inputs for good. */
    void finish();
}
