package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A job's clock that moves between two given rows, even where other threads run the job. */
final class MovedClock {
    private static final String PROBE = "probe";

    private record Reading(long second, CompletableFuture<Boolean> taken) {}

    private volatile Reading now = new Reading(0, new CompletableFuture<>());

    /** Adds a step to one of the job's inputs, since reading a step's state waits for all earlier rows. */
    MovedClock(RowStream input) {
        input.keyBy().aggregate(count()).named(PROBE).to(row -> {});
    }

    Job start(Pipeline pipeline, Mode mode) {
        return RunningJob.start(pipeline.plan(mode.options()), new JobClock(this::readNs));
    }

    /** Only a job that has a use for the clock can notice a move. */
    void advance(Job job, long seconds) {
        if (seconds == 0) {
            return;
        }
        job.readState(PROBE);
        Reading next = new Reading(now.second + seconds, new CompletableFuture<>());
        now = next;
        job.poll();
        // This wakes a staged job, which would otherwise take up to 10 ms to look.
        job.readState(PROBE);
        next.taken.orTimeout(20, TimeUnit.SECONDS).join();
        // The next row must not slip in between the reading and its tick.
        job.readState(PROBE);
    }

    private long readNs() {
        Reading reading = now;
        reading.taken.complete(true);
        return reading.second * Payment.SECOND_NS;
    }
}
