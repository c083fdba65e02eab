package io.millrace.engine.internal.commit;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.engine.internal.flow.Retries;
import io.millrace.engine.internal.metrics.Outage;
import io.millrace.engine.internal.plan.Settings;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Counter;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a sink with a thread of its own needs of its job.
 *
 * @param skips the ids of the rows that the user has asked to leave out
 * @param unwritten counts those, and the rows that a failure leaves behind
 * @param hasEnded whether nobody waits for the sink any more
 * @param fail fails the job, and doesn't wait for it to stop
 */
public record SinkHost(
        String job,
        String sink,
        @Nullable Journaling journaling,
        Retries retries,
        LongPredicate skips,
        Counter unwritten,
        BooleanSupplier hasEnded,
        Consumer<JobFailedException> fail) {

    /** For a sink that a user's own code calls. Its next call reports a failure. */
    static SinkHost none() {
        return new SinkHost(
                "sink",
                "sink",
                null,
                new Retries("sink", new Outage(), JobClock.system(), Settings.DEFAULT_RETRY_FOR),
                id -> false,
                new Counter(),
                () -> false,
                failure -> {});
    }
}
