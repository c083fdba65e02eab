package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.lifecycle.JobLifecycle;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The one thread of a single-threaded job. It first takes the {@link CallerLock} like any other. From then on it can come and go with plain
 * stores, since no other thread is let in while it lives.
 */
final class SingleCaller {
    private static final long SHUT = 0;

    /** Stands in for a caller, so that none can become one while the job stops. */
    private static final Object STOPPING = new Object();

    private final JobLifecycle lifecycle;
    private final AtomicReference<@Nullable Object> owner = new AtomicReference<>();

    /** The caller's id while it may come in with no lock, and its negative while it has. A stale value never lets another thread in. */
    private long pass = SHUT;

    SingleCaller(JobLifecycle lifecycle) {
        this.lifecycle = lifecycle;
    }

    /** Lets the caller in, if it needs no lock. */
    boolean tryEnter() {
        long id = CallerLock.threadId();
        if (pass != id) {
            return false;
        }
        pass = -id;
        return true;
    }

    /** A pass that was shut meanwhile stays so. */
    void leave() {
        pass = -pass;
    }

    /** Whether this thread came in by {@link #tryEnter}. */
    boolean isInside() {
        return pass == -CallerLock.threadId();
    }

    /** Says whether the thread that has just taken the lock may go on. */
    boolean onLocking(boolean publishes) {
        Object last = owner.get();
        if (isOther(last)
                || (publishes
                        && last != Thread.currentThread()
                        && (last == STOPPING || !owner.compareAndSet(last, Thread.currentThread())))) {
            return false;
        }
        pass = SHUT;
        return true;
    }

    /** Call it before the lock is released. */
    void afterLocking() {
        if (owner.get() == Thread.currentThread()) {
            pass = CallerLock.threadId();
        }
    }

    /** Ends the passes for good. It throws, and changes nothing, while another thread is the caller. */
    void shut() {
        Object last = owner.getAndUpdate(current -> isOther(current) ? current : STOPPING);
        if (owner.get() != STOPPING) {
            throw refusal(last);
        }
        pass = SHUT;
    }

    RuntimeException refusal() {
        return refusal(owner.get());
    }

    private RuntimeException refusal(@Nullable Object caller) {
        return caller instanceof Thread thread
                ? new IllegalStateException(
                        "thread '" + Thread.currentThread().getName() + "' called a single-threaded job of thread '"
                                + thread.getName() + "': hand the call to that thread, or leave singleThreaded() out")
                : lifecycle.refusal();
    }

    private static boolean isOther(@Nullable Object caller) {
        return caller instanceof Thread thread && thread != Thread.currentThread() && thread.isAlive();
    }
}
