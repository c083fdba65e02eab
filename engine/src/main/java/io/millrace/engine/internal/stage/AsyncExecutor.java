package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.mask.ReplyMask;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.RowPool;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Makes one step's calls, on threads that it starts as they are needed. The sequencer's thread owns it. */
public final class AsyncExecutor implements AutoCloseable {
    private static final long IDLE_THREAD_SECONDS = 30;

    private final StepWork.Async work;
    private final JobClock clock;
    private final ReplyMask mask;
    private final @Nullable ThreadPoolExecutor threads;
    private final AtomicInteger busyThreads = new AtomicInteger();
    private volatile @Nullable Thread sleeper;

    private record Outcome(
            @Nullable FlatRow result, @Nullable Throwable failure) {}

    AsyncExecutor(String name, StepWork.Async work, Schema results, JobContext jobContext) {
        this.mask = new ReplyMask(jobContext.plan().maskKey(), results);
        this.work = work;
        this.clock = jobContext.clock();
        this.threads = jobContext.isolated() ? null : newPool(name, work.maxInFlight(), jobContext.lifecycle());
    }

    void wakes(@Nullable Thread thread) {
        sleeper = thread;
    }

    /** Both rows belong to the call from now on. */
    Call start(FlatRow row, FlatRow out) {
        Call call = new Call(row, out);
        if (threads == null) {
            call.task.run();
            return call;
        }
        int wanted = Math.min(busyThreads.incrementAndGet(), work.maxInFlight());
        if (wanted > threads.getCorePoolSize()) {
            threads.setCorePoolSize(wanted);
        }
        threads.execute(call);
        return call;
    }

    @Override
    public void close() {
        if (threads != null) {
            threads.shutdownNow();
        }
    }

    private static ThreadPoolExecutor newPool(String name, int maxThreads, JobLifecycle job) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                1,
                maxThreads,
                IDLE_THREAD_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> JobThreads.helper(name, () -> {
                    job.markCallThread();
                    task.run();
                }));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** One row's call. Its first outcome is the one that counts. */
    public final class Call implements Runnable {
        private final FlatRow row;
        private final FlatRow out;
        private final long deadlineNs = Durations.plus(clock.peekNs(), work.timeoutNs());
        private final FutureTask<Boolean> task = new FutureTask<>(this::invoke, true);
        private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        private volatile @Nullable CompletionStage<?> stage;
        private volatile boolean made;

        private Call(FlatRow row, FlatRow out) {
            this.row = row;
            this.out = out;
        }

        /** Times the call out if it is overdue, or if asked to, and says whether it has an outcome. */
        boolean settle(boolean impatient) {
            if (!outcome.isDone() && (impatient || clock.peekNs() > deadlineNs) && outcome.complete(timedOut())) {
                task.cancel(true);
                cancelStage();
                if (threads != null && threads.remove(this)) {
                    busyThreads.decrementAndGet();
                }
            }
            return outcome.isDone();
        }

        public @Nullable FlatRow result() {
            return outcome.join().result;
        }

        public @Nullable Throwable failure() {
            return outcome.join().failure;
        }

        @Override
        public void run() {
            task.run();
            busyThreads.decrementAndGet();
        }

        private void invoke() {
            made = true;
            try {
                CompletionStage<? extends @Nullable Row> started = Objects.requireNonNull(
                        work.mapper().call(row, out), "the function returned null: to drop a row, complete with null");
                stage = started;
                if (outcome.isDone()) {
                    cancelStage();
                }
                started.whenComplete(this::finish);
            } catch (Throwable cause) {
                finish(null, cause);
            }
        }

        private void finish(@Nullable Row reply, @Nullable Throwable failure) {
            outcome.complete(clock.peekNs() > deadlineNs ? timedOut() : outcomeOf(reply, failure));
            LockSupport.unpark(sleeper);
        }

        private Outcome outcomeOf(@Nullable Row reply, @Nullable Throwable failure) {
            if (failure != null) {
                return new Outcome(
                        null,
                        mask.withheld(
                                failure instanceof CompletionException && failure.getCause() != null
                                        ? failure.getCause()
                                        : failure));
            }
            try {
                return new Outcome(reply == null ? null : mask.copyOf(RowPool.checked(reply, out.schema())), null);
            } catch (IllegalArgumentException | BadRowException foreign) {
                return new Outcome(null, foreign);
            }
        }

        private Outcome timedOut() {
            String timeout = Durations.spell(Duration.ofNanos(work.timeoutNs()));
            return new Outcome(
                    null,
                    new TimeoutException(
                            made
                                    ? "the call took longer than " + timeout
                                            + ": raise the timeout, or let the failure policy take such rows"
                                    : "no call was started within " + timeout
                                            + ", as when earlier calls that timed out still hold every thread: give the calls a timeout of their own"));
        }

        private void cancelStage() {
            // A minimal stage refuses to be cancelled, unlike the future that it gives.
            if (stage instanceof CompletableFuture<?> future) {
                future.toCompletableFuture().cancel(true);
            }
        }
    }
}
