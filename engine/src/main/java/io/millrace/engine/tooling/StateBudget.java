package io.millrace.engine.tooling;

import java.util.Optional;

/**
 * The memory that a job's state shares with that of other jobs. The job asks before its state grows past what it has had so far, and gives all back
 * as it ends. With a checkpoint's copies, it holds up to twice what it was granted. Any of the job's threads may call it.
 */
public interface StateBudget {
    /** Grants everything. */
    StateBudget UNLIMITED = new StateBudget() {
        @Override
        public Optional<String> take(long bytes) {
            return Optional.empty();
        }

        @Override
        public void giveBack(long bytes) {}
    };

    /** Grants these bytes, or else says why not, in words that follow "needs more bytes, but". That fails the job. */
    Optional<String> take(long bytes);

    /** Takes back bytes that it has granted. */
    void giveBack(long bytes);
}
