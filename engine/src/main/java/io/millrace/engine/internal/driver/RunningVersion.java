package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.operators.internal.Durations;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One version of a job's pipeline, as its driver runs it. */
public interface RunningVersion {
    /** How often a drain looks whether the job has failed. */
    long PATIENCE_MS = 10;

    Sequencer sequencer();

    SinkWriters sinkWriters();

    default StageRunner runner() {
        return sequencer().runner();
    }

    default JobContext jobContext() {
        return runner().jobContext();
    }

    /** For a version that is not yet the job's: starts its later stages. The caller owns its runner until the swap. */
    default void startBehind() {}

    /** For the runner's owner: waits until every stage and sink has taken and flushed all so far, and returns false if one fails first. */
    default boolean drain() {
        JobContext jobContext = jobContext();
        CheckpointBarrier barrier =
                CheckpointBarrier.draining(jobContext.stageStates().size());
        jobContext.barrier().set(barrier);
        runner().chain().checkpoint(barrier);
        // It would be unsafe to leave while a stage may still look for this barrier.
        boolean interrupted = false;
        for (boolean passed = false; !passed && !jobContext.lifecycle().hasFailed(); ) {
            try {
                passed = barrier.await(PATIENCE_MS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !jobContext.lifecycle().hasFailed();
    }

    /** For the runner's owner: whether the sinks that no caller may wait for have taken all their rows, or do so within a moment. */
    default boolean areSinksLevel() {
        return true;
    }

    /** For a version that is not the job's, or no longer: closes the sinks that it still has, ends its threads and frees its state. */
    void retire();

    /** For {@link #retire}: waits for its threads, up to the close timeout. */
    default void awaitRetired(CompletableFuture<Boolean> finished) {
        Plan plan = jobContext().plan();
        Duration timeout = plan.settings().closeTimeout();
        if (!finished.completeOnTimeout(false, TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)
                .join()) {
            JobLifecycle.LOG.log(
                    System.Logger.Level.WARNING,
                    "a version that job '" + plan.name() + "' doesn't run has not ended within "
                            + Durations.spell(timeout)
                            + ", and keeps its state until it does: unblock its sink or function");
        }
    }
}
