package io.millrace.engine.internal.job;

import io.millrace.engine.Job;
import io.millrace.engine.KeyState;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.driver.JobDriver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Answers {@link Job#readState}. Any thread may use it. */
record StateReader(JobContext jobContext, JobDriver driver) {
    /** How often a waiting reader looks whether the job is still there. */
    static final long PATIENCE_MS = 10;

    List<KeyState> read(StateQuery query) {
        driver.ask(sequencer -> {
            sequencer.commit();
            sequencer.runner().inspect(query);
        });
        return await(query.name(), query.answer());
    }

    private List<KeyState> await(String name, CompletableFuture<List<KeyState>> answer) {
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
