package io.millrace.engine.internal.commit;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.lifecycle.RetryBackoff;
import io.millrace.engine.internal.metrics.OutageCounters;
import io.millrace.engine.internal.metrics.SinkCounters;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Counter;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * What a sink with a thread of its own needs of its job.
 *
 * @param takesDeletes whether its rows are changes by its key, whose last field says what each does
 * @param skips the ids of the rows that the user has asked to leave out
 * @param hasEnded whether nobody waits for the sink any more
 * @param fail fails the job, and doesn't wait for it to stop
 */
public record SinkContext(
        String job,
        String sink,
        boolean takesDeletes,
        JournalAccess journal,
        RunMarks marks,
        RetryBackoff backoff,
        LongPredicate skips,
        SinkCounters counters,
        BooleanSupplier hasEnded,
        Consumer<JobFailedException> fail) {

    /** For a sink that a user's own code calls. Its next call reports a failure. */
    static SinkContext none() {
        return new SinkContext(
                "sink",
                "sink",
                false,
                new JournalAccess.None("sink"),
                RunMarks.NONE,
                new RetryBackoff("sink", new OutageCounters(), JobClock.system(), JobSettings.DEFAULT_RETRY_FOR),
                id -> false,
                new SinkCounters(new Counter()),
                () -> false,
                failure -> {});
    }
}
