package io.millrace.engine.internal.update;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.operators.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings a version that has its state level with the running one, and switches to it between two entries. The updating thread does all that it can, and
 * the running sequencer's owner the rest, in a pause. A pause that would be long is left, and tried again.
 */
final class Switchover {
    /** The updating thread looks this often whether the update has been called off. */
    private static final long ENTRIES_PER_CHECK = 1 << 14;

    /** The longest parts of the pause are first done so often for nothing, which has the JIT compile them. */
    private static final int REHEARSALS = 300;

    /** A pause is tried once a round of catching up is this short. */
    private static final long SHORT_ROUND_NS = 100_000;

    /** Where none is, the bound grows by a part of the time spent: 1 ms after ten seconds. */
    private static final long SPENT_PER_ALLOWED = 10_000;

    /** Beyond twice the last round's entries, a pause plays so many, or one for each millisecond that has been spent. */
    private static final long MIN_LAG = 64;

    private static final long NS_PER_MORE_LAG = 1_000_000;

    /** So many rounds in a row, each longer than the last and than a second, show that it falls behind. */
    private static final int LOSING_ROUNDS = 3;

    private static final long LONG_ROUND_NS = 1_000_000_000;

    /** So many pauses are left for the sinks to be forced outside of them. More rows than can be copied meanwhile then make one wait for that. */
    private static final int QUICK_PAUSES = 4;

    /** A pause is left even so where a sink's server has become unavailable. */
    private static final long FORCE_LIMIT_NS = 1_000_000_000;

    private static final long PARK_NS = 20_000;
    private static final long POLL_NS = 1_000_000;

    /** Callers have the job to themselves for so long after a pause that found a sink behind. */
    private static final long SINK_RETRY_NS = 20_000_000;

    private final JobDriver driver;
    private final JobLifecycle lifecycle;
    private final RunningVersion running;
    private final RunningVersion next;
    private final Handover handover;
    private final Carryover carryover;
    private final SilentStretch stretch;
    private final Runnable check;

    private CompletableFuture<Boolean> forcing = CompletableFuture.completedFuture(true);
    private @Nullable List<CheckpointBarrier.Position> marked;
    private boolean hasRunDry;
    private boolean isSinkBehind;
    private OptionalLong behindSinceNs = OptionalLong.empty();
    private int forces;
    private long maxLag;
    private long pauseNs;
    private @Nullable Throwable nextFailure;
    private volatile boolean hasSwitched;

    /** @param lifecycle the job's own */
    Switchover(
            JobDriver driver,
            JobLifecycle lifecycle,
            RunningVersion next,
            Handover handover,
            Carryover carryover,
            SilentStretch stretch,
            Runnable check) {
        this.stretch = stretch;
        this.driver = driver;
        this.lifecycle = lifecycle;
        this.running = driver.version();
        this.next = next;
        this.handover = handover;
        this.carryover = carryover;
        this.check = check;
    }

    /** Whether the job runs the next version, whose base has been begun. */
    boolean hasSwitched() {
        return hasSwitched;
    }

    /** How long the pause took in which it switched. */
    long pauseNs() {
        return pauseNs;
    }

    /** Call it before the next version plays. The JIT then has the time that catching up takes, and doesn't compete with the pause for a core. */
    void rehearse() {
        for (int i = 0; i < REHEARSALS; i++) {
            check.run();
            carryover.draft(handover);
            next.runner().chain().stageState.rehearse();
        }
    }

    /** Has the next version play what is in the journal now, and returns how many entries that was. */
    long catchUp() {
        long entries = handover.lag();
        for (long left = entries; left > 0; left -= ENTRIES_PER_CHECK) {
            check.run();
            handover.catchUp(Math.min(left, ENTRIES_PER_CHECK));
        }
        drainNext();
        return entries;
    }

    /** Returns once it has switched. */
    void run() {
        try {
            chase();
        } finally {
            carryover.stopCopying();
        }
    }

    private void chase() {

        long startNs = System.nanoTime();
        boolean hasCallers = running.jobContext().plan().inputs().stream().anyMatch(input -> input.source() == null);
        long lastRoundNs = Long.MAX_VALUE;
        int losingRounds = 0;
        while (!hasSwitched) {
            check.run();
            long roundStartNs = System.nanoTime();
            long entries = catchUp();
            long roundNs = System.nanoTime() - roundStartNs;
            boolean isLosing = roundNs > lastRoundNs / 2;
            losingRounds = roundNs > Math.max(lastRoundNs, LONG_ROUND_NS) ? losingRounds + 1 : 0;
            lastRoundNs = roundNs;
            long spentNs = roundStartNs - startNs;
            if (handover.sealVerdicts()) {
                continue;
            }
            if (!hasCallers && isLosing) {
                // Sources that are read at full speed leave no time to catch up, and nobody waits if they are held.
                pause(Long.MAX_VALUE);
            } else if (entries == 0 || roundNs <= SHORT_ROUND_NS + spentNs / SPENT_PER_ALLOWED) {
                pause(2 * entries + Math.max(MIN_LAG, spentNs / NS_PER_MORE_LAG));
            } else if (losingRounds == LOSING_ROUNDS) {
                throw new RestartRequiredException(List.of("rows come faster than the new version can catch up"));
            }
        }
    }

    /** It is left at once if the next version has more than so many entries to play. */
    private void pause(long lagLimit) {
        maxLag = lagLimit;
        Request request = new Request();
        driver.askBetweenCalls(request);
        while (!request.isDone) {
            boolean isOff = !lifecycle.isRunning() || Thread.currentThread().isInterrupted();
            if (isOff && request.isClaimed.compareAndSet(false, true)) {
                return;
            }
            driver.wake();
            LockSupport.parkNanos(POLL_NS);
        }
        Throwable failure = nextFailure;
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw (RuntimeException) failure;
        }
        if (isSinkBehind) {
            isSinkBehind = false;
            giveSinksTime();
        } else if (!hasSwitched) {
            awaitForced();
        }
    }

    private void giveSinksTime() {
        long nowNs = running.jobContext().clock().peekNs();
        Duration limit = running.jobContext().plan().settings().closeTimeout();
        behindSinceNs = OptionalLong.of(behindSinceNs.orElse(nowNs));
        if (Duration.ofNanos(nowNs - behindSinceNs.getAsLong()).compareTo(limit) > 0) {
            throw new RestartRequiredException(List.of("a sink that may block has not caught up within "
                    + Durations.spell(limit) + ", and checks would have to wait for it"));
        }
        LockSupport.parkNanos(SINK_RETRY_NS);
    }

    private void forceMarked() {
        if (marked != null) {
            forcing = handover.force(marked);
            marked = null;
        }
    }

    private void awaitForced() {
        check.run();
        forceMarked();
        while (!forcing.isDone()) {
            check.run();
            LockSupport.parkNanos(PARK_NS);
        }
        try {
            forcing.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** What it throws fails the job. A failure of the next version's is left for the updating thread. */
    private void trySwitch(Sequencer sequencer) {
        long startNs = System.nanoTime();
        if (!lifecycle.isRunning()) {
            return;
        }
        sequencer.settleClock();
        if (handover.lag() > maxLag) {
            return;
        }
        sequencer.settle();
        if (!running.areSinksLevel()) {
            isSinkBehind = true;
            return;
        }
        if (running.runner().entryContext().isEnding() || !running.drain()) {
            return;
        }
        if (!carryover.hasAllSinceMark()) {
            marked = carryover.mark();
            if (++forces <= QUICK_PAUSES) {
                return;
            }
            forceMarked();
        }
        if (!levelNext() || !isForcedInTime() || lifecycle.hasFailed()) {
            return;
        }
        if (!hasRunDry) {
            // All so far runs for the first time on this thread, and cold code takes several times as long. So that
            // gets a pause of its own.
            hasRunDry = true;
            return;
        }
        EntryTarget recorder = handover.commit();
        carryover.handOver();
        next.jobContext().taps().turnOff();
        next.jobContext().lifecycle().join(lifecycle);
        next.jobContext().clock().goLive();
        driver.switchTo(next);
        handover.beginBase();
        next.sequencer().takeOver(recorder);
        pauseNs = System.nanoTime() - startNs;
        hasSwitched = true;
    }

    private boolean levelNext() {
        running.jobContext().taps().atRest(true);
        try {
            handover.catchUp(Long.MAX_VALUE);
            drainNext();
            for (AsyncOperator caller : next.runner().callers()) {
                if (!caller.isEmpty()) {
                    throw new RestartRequiredException(
                            List.of("the new version makes calls that the running one has not made"));
                }
            }
            stretch.requireAgreement();
            carryover.draft(handover);
            return true;
        } catch (RuntimeException | Error e) {
            nextFailure = e;
            return false;
        } finally {
            running.jobContext().taps().atRest(false);
        }
    }

    private void drainNext() {
        if (!next.drain()) {
            next.jobContext().lifecycle().throwIfFailed();
        }
        if (next.runner().entryContext().isEnding()
                && !running.runner().entryContext().isEnding()) {
            throw new RestartRequiredException(
                    List.of("the new version has all the rows that it asks for before it takes over"));
        }
    }

    private boolean isForcedInTime() {
        long startNs = System.nanoTime();
        while (!forcing.isDone() && System.nanoTime() - startNs < FORCE_LIMIT_NS) {
            LockSupport.parkNanos(PARK_NS);
        }
        return forcing.isDone() && !forcing.isCompletedExceptionally();
    }

    /** Either the sequencer's owner claims it and runs it, or the updating thread does, and calls it off. */
    private final class Request implements Consumer<Sequencer> {
        final AtomicBoolean isClaimed = new AtomicBoolean();
        volatile boolean isDone;

        @Override
        public void accept(Sequencer sequencer) {
            if (isClaimed.compareAndSet(false, true)) {
                try {
                    trySwitch(sequencer);
                } catch (RuntimeException | Error e) {
                    // The updating thread must find the job failed, or it would try again.
                    JobFailedException failure =
                            e instanceof JobFailedException named ? named : JobFailures.of("update", 0, null, e);
                    lifecycle.fail(failure);
                    throw failure;
                } finally {
                    isDone = true;
                }
            }
        }
    }
}
