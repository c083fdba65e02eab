package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.durable.format.CheckpointStore;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.SwitchPoint;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogWriter;
import io.millrace.operators.internal.Durations;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Takes a job's checkpoints one at a time, and writes them on a thread of its own. */
final class Checkpointer {
    /** How often a waiting thread looks whether the job has failed, and the idle one at the job's clock. */
    private static final long PATIENCE_MS = 10;

    private static final long CLOCK_PERIOD_MS = 100;

    private final RestoringJournal.Requests requests;
    private final LogWriter log;

    private final long periodNs;
    private final ScheduledExecutorService thread;

    /** Held from a barrier's start until its pages are released, since a store has one snapshot at a time. */
    private final Semaphore slot = new Semaphore(1);

    // An update replaces these three.
    private volatile JobContext jobContext;
    private volatile InputPositions inputPositions;
    private CheckpointStore checkpointStore;

    private volatile boolean isHeld;
    private volatile @Nullable Thread own;
    private volatile long savedSequence;
    private volatile boolean finishing;
    private volatile @Nullable Pending last;
    private long dueNs;

    /** A checkpoint on its way; with no barrier, one that is on disk already. */
    private record Pending(LogPosition place, @Nullable CheckpointBarrier barrier, long heldNs) {}

    Checkpointer(
            JobContext jobContext,
            RestoringJournal.Requests requests,
            LogWriter log,
            InputPositions inputPositions,
            CheckpointStore checkpointStore,
            long savedSequence,
            long periodNs) {
        this.jobContext = jobContext;
        this.requests = requests;
        this.log = log;
        this.inputPositions = inputPositions;
        this.checkpointStore = checkpointStore;
        this.savedSequence = savedSequence;
        this.periodNs = periodNs;
        this.thread = Executors.newSingleThreadScheduledExecutor(work -> {
            Thread made = JobThreads.helper("millrace-" + jobContext.plan().name() + "-checkpoints", work);
            own = made;
            return made;
        });
    }

    /** Starts the periodic checkpoints. After a recovery it takes one first, and waits until that has passed every stage. */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
    void start(boolean recovered) {
        CompletableFuture<Boolean> passed = new CompletableFuture<>();
        dueNs = Durations.plus(jobContext.clock().peekNs(), periodNs);
        try {
            if (recovered) {
                thread.execute(() -> takeQuietly(passed));
                passed.join();
            }
            long everyMs = Math.max(1, Math.min(CLOCK_PERIOD_MS, TimeUnit.NANOSECONDS.toMillis(periodNs)));
            thread.scheduleWithFixedDelay(this::takeIfDue, everyMs, everyMs, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException ended) {
            // The job has failed or finished, which its caller finds out for itself.
        }
    }

    long takeNow() throws InterruptedException {
        try {
            return thread.submit(() -> take(new CompletableFuture<>())).get();
        } catch (RejectedExecutionException | CancellationException ended) {
            throw jobContext.lifecycle().refusal();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause
                    ? cause
                    : new JournalException("the checkpoint failed: " + e.getCause(), e.getCause());
        }
    }

    /** Holds the periodic checkpoints back, or lets them go on. None is under way once the next {@link #takeNow} has returned. */
    void hold(boolean holds) {
        isHeld = holds;
    }

    /** Forces sinks on its own thread. */
    CompletableFuture<Boolean> force(List<CheckpointBarrier.Position> positions) {
        return CompletableFuture.supplyAsync(
                () -> JournalErrors.wording(() -> {
                    checkpointStore.forceAll(positions);
                    return true;
                }),
                thread);
    }

    /** For the owner of the version that an update has just switched to: begins its base. No other checkpoint begins until {@link #writeBase}. */
    CheckpointBarrier beginBase(StageRunner runner, InputPositions itsPositions) {
        jobContext = runner.jobContext();
        inputPositions = itsPositions;
        CheckpointBarrier base = runner.snapshot();
        slot.acquireUninterruptibly();
        return base;
    }

    /** Writes the base and its version. It does so on its own thread, where no interrupt can close the log's files. */
    void writeBase(CheckpointBarrier base, SwitchPoint change, VersionHistory before, PipelineVersion version) {
        CompletableFuture.runAsync(
                        () -> {
                            try (base) {
                                awaitPassed(base);
                                log.force();
                                checkpointStore.forceAll(base.positions());
                                Map<String, byte[]> positions = change.positionsWith(base.positions());
                                PipelineVersion recorded = change.record(before.folder(), version, base, positions);
                                checkpointStore = checkpointStore.next(before.with(recorded), positions);
                                savedSequence = change.place().sequence();
                            } catch (IOException e) {
                                // No later checkpoint could stand in for this one. A start makes it from the log.
                                jobContext.lifecycle().fail("journal", 0, JournalErrors.of(e));
                            } catch (RuntimeException | Error e) {
                                if (!jobContext.lifecycle().hasFailed()) {
                                    jobContext.lifecycle().fail("journal", 0, e);
                                }
                            } finally {
                                slot.release();
                            }
                        },
                        thread)
                .join();
    }

    /** For the runner's owner, once the last entry is committed. */
    void finish(StageRunner runner) {
        finishing = true;
        last = begin(runner);
    }

    /** Writes the last checkpoint, unless the job has failed, and ends the thread. */
    void close() {
        finishing = true;
        CompletableFuture<Void> written = CompletableFuture.runAsync(
                () -> {
                    Pending pending = last;
                    if (pending != null) {
                        write(pending, new CompletableFuture<>());
                    }
                },
                thread);
        thread.shutdown();
        // An inline job that fails during a request is closed by this very thread.
        if (Thread.currentThread() != own) {
            try {
                written.join();
            } catch (CompletionException e) {
                if (!jobContext.lifecycle().hasFailed()) {
                    jobContext.lifecycle().fail("journal", 0, Objects.requireNonNull(e.getCause()));
                }
            }
        }
        Optional.ofNullable(jobContext.barrier().get()).ifPresent(CheckpointBarrier::close);
    }

    private void takeIfDue() {
        if (!isHeld && jobContext.clock().peekNs() >= dueNs) {
            takeQuietly(new CompletableFuture<>());
            dueNs = Durations.plus(jobContext.clock().peekNs(), periodNs);
        }
    }

    private void takeQuietly(CompletableFuture<Boolean> passed) {
        try {
            take(passed);
        } catch (RuntimeException e) {
            if (!finishing && !jobContext.lifecycle().hasFailed()) {
                JournalErrors.warn(
                        "job '" + jobContext.plan().name() + "' missed a checkpoint, and goes on: " + e.getMessage());
            }
        } finally {
            passed.complete(false);
        }
    }

    private long take(CompletableFuture<Boolean> passed) {
        BlockingQueue<Pending> begun = new ArrayBlockingQueue<>(1);
        AtomicBoolean claimed = new AtomicBoolean();
        requests.askBetweenCalls(sequencer -> {
            if (claimed.compareAndSet(false, true)) {
                sequencer.commit();
                begun.add(begin(sequencer.runner()));
            }
        });
        try {
            for (Pending pending = begun.poll(); ; pending = begun.poll(PATIENCE_MS, TimeUnit.MILLISECONDS)) {
                if (pending != null) {
                    return write(pending, passed);
                }
                if ((finishing || jobContext.lifecycle().hasFailed()) && claimed.compareAndSet(false, true)) {
                    throw jobContext.lifecycle().refusal();
                }
                if (jobContext.lifecycle().hasFailed()) {
                    slot.release();
                    throw jobContext.lifecycle().refusal();
                }
                requests.wake();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the checkpoints' thread", e);
        }
    }

    /** For the runner's owner. If it throws, the job fails, and {@link #close} releases the barrier. */
    private Pending begin(StageRunner runner) {
        slot.acquireUninterruptibly();
        long startNs = System.nanoTime();
        LogPosition place = log.end();
        if (place.sequence() == savedSequence) {
            return new Pending(place, null, 0);
        }
        CheckpointBarrier barrier = runner.snapshot();
        inputPositions.saveTo(barrier);
        return new Pending(place, barrier, System.nanoTime() - startNs);
    }

    private long write(Pending pending, CompletableFuture<Boolean> passed) {
        try (CheckpointBarrier barrier = pending.barrier) {
            if (barrier != null) {
                awaitPassed(barrier);
                passed.complete(true);
                jobContext.lifecycle().throwIfFailed();
                checkpointStore.add(
                        log, pending.place, barrier, jobContext.clock().peekNs());
                savedSequence = pending.place.sequence();
                JournalErrors.LOG.log(
                        System.Logger.Level.DEBUG,
                        "the checkpoint at sequence {0} held the first stage for {1} ns",
                        savedSequence,
                        pending.heldNs);
            }
            return pending.place.sequence();
        } catch (IOException e) {
            throw JournalErrors.of(e);
        } finally {
            slot.release();
        }
    }

    private void awaitPassed(CheckpointBarrier barrier) {
        try {
            while (!barrier.await(PATIENCE_MS)) {
                jobContext.lifecycle().throwIfFailed();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the checkpoints' thread", e);
        }
    }
}
