package io.millrace.engine.internal.job;

import io.millrace.engine.Job;
import io.millrace.engine.KeyState;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.driver.RunningVersion;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Answers {@link Job#readState}. Any thread may use it. */
record StateReader(JobDriver driver) {
    /** How often a waiting reader looks whether the job is still there. */
    static final long PATIENCE_MS = 10;

    /** Asks again where an update comes first, since a query names a step of one version. */
    @SuppressWarnings("ReferenceEquality") // Versions have no other equality.
    List<KeyState> read(Function<JobContext, StateQuery> queryOf) {
        while (true) {
            RunningVersion version = driver.version();
            StateQuery query = queryOf.apply(version.jobContext());
            AtomicBoolean isStale = new AtomicBoolean();
            driver.ask(sequencer -> {
                if (sequencer == version.sequencer()) {
                    sequencer.settleClock();
                    sequencer.runner().inspect(query);
                } else {
                    isStale.set(true);
                    query.answer().complete(List.of());
                }
            });
            List<KeyState> keys = await(version.jobContext(), query.name(), query.answer());
            if (!isStale.get()) {
                return keys;
            }
        }
    }

    private List<KeyState> await(JobContext jobContext, String name, CompletableFuture<List<KeyState>> answer) {
        while (answer.isDone() || !jobContext.lifecycle().hasEnded()) {
            try {
                return answer.get(PATIENCE_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                driver.wake();
            } catch (ExecutionException e) {
                throw new IllegalStateException(
                        "the state of '" + name + "' can't be shown: " + e.getCause(), e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(
                        "the thread was interrupted while it waited for the state of '" + name + "'", e);
            }
        }
        jobContext.lifecycle().throwIfFailed();
        throw new IllegalStateException(
                "job '" + jobContext.plan().name() + "' has stopped and freed its state: read it before close()");
    }
}
