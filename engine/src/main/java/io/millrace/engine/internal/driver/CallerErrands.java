package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.sequence.Sequencer;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a caller of an inline job run another thread's request as its call ends. Were that thread to take the lock, the caller would wait for it, lose its
 * core meanwhile, and get one back only a time slice later. Any thread may post, and the holder of the {@link CallerLock} serves.
 */
final class CallerErrands {
    /** Callers that come less often than this seldom meet a request that takes the lock. */
    private static final long PATIENCE_NS = 200_000;

    private final AtomicReference<@Nullable Errand> posted = new AtomicReference<>();

    private static final class Errand {
        final Consumer<Sequencer> request;
        volatile boolean isOver;

        Errand(Consumer<Sequencer> request) {
            this.request = request;
        }
    }

    /** Says whether a caller has run it, or has failed in it. {@code alert} makes the next caller look. */
    boolean offer(Consumer<Sequencer> request, Runnable alert) {
        Errand errand = new Errand(request);
        if (!posted.compareAndSet(null, errand)) {
            return false;
        }
        alert.run();
        LockSupport.parkNanos(PATIENCE_NS);
        if (posted.compareAndSet(errand, null)) {
            return false;
        }
        // It polls, since waking it would cost the caller a system call, and perhaps its core.
        while (!errand.isOver) {
            LockSupport.parkNanos(PATIENCE_NS);
        }
        return true;
    }

    /** Runs the request that waits, if one does. */
    void serve(Sequencer sequencer) {
        Errand errand = posted.get();
        if (errand != null && posted.compareAndSet(errand, null)) {
            run(errand, sequencer);
        }
    }

    private static void run(Errand errand, Sequencer sequencer) {
        // The caller's interrupt would close the files that the request reads. It is kept for the caller.
        boolean interrupted = Thread.interrupted();
        try {
            errand.request.accept(sequencer);
        } finally {
            errand.isOver = true;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
