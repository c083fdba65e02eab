package io.millrace.engine.internal.commit;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.internal.flow.Journaling;
import io.millrace.engine.internal.flow.Retries;
import io.millrace.engine.internal.metrics.Outage;
import io.millrace.engine.internal.plan.Settings;
import io.millrace.engine.internal.time.JobClock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a sink with a thread of its own needs of its job.
 *
 * @param hasEnded whether nobody waits for the sink any more
 * @param fail fails the job, and doesn't wait for it to stop
 */
public record SinkHost(
        String job,
        String sink,
        @Nullable Journaling journaling,
        Retries retries,
        BooleanSupplier hasEnded,
        Consumer<JobFailedException> fail) {

    /** For a sink that a user's own code calls. Its next call reports a failure. */
    static SinkHost none() {
        return new SinkHost(
                "sink",
                "sink",
                null,
                new Retries("sink", new Outage(), JobClock.system(), Settings.DEFAULT_RETRY_FOR),
                () -> false,
                failure -> {});
    }
}
