package io.millrace.engine.internal.context;

import io.millrace.engine.internal.entry.EntryTarget;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/** A job's journal, as its threads see it. No type of the journal module shows here, since that is optional. The defaults are those of {@link None}. */
public interface JournalAccess {
    /** Stands in for the journal of a job that has none. */
    record None(String job) implements JournalAccess {
        @Override
        public long checkpoint() {
            throw missing();
        }

        @Override
        public long acceptedSequence() {
            throw missing();
        }

        private IllegalStateException missing() {
            return new IllegalStateException("job '" + job + "' has no journal: start it with JobOptions.journal()");
        }
    }

    /** Whether a later start can go on from where this job stops. */
    default boolean isDurable() {
        return false;
    }

    /** For the runner's owner, once the sinks are open: plays the entries after the checkpoint, and returns where new ones go. */
    default EntryTarget recover(EntryTarget runner) {
        return runner;
    }

    /** Waits until every stage has caught up with the recovery, and starts the periodic checkpoints. */
    default void awaitRecovery() {}

    /** For the runner's owner, after the last entry: begins the last checkpoint. */
    default void finish() {}

    /** Called once every stage is done, or in place of a start: writes that checkpoint, and lets go of the folder. */
    default void close() {}

    /** Takes a checkpoint, waits until it is on disk, and returns its sequence. */
    long checkpoint() throws InterruptedException;

    long acceptedSequence();

    /** Returns once every accepted entry is on disk. Any thread may call it, after the close too. */
    default void force() throws IOException {}

    /** A name for one of the job's steps that no other journal's has, and that any server takes. Servers store it, so it must not change. */
    default Optional<String> nameFor(String step) {
        return Optional.empty();
    }

    default OptionalLong lastPosition(int input) {
        return OptionalLong.empty();
    }

    /** Whether an input had ended before this start. */
    default boolean hadEnded(int input) {
        return false;
    }
}
