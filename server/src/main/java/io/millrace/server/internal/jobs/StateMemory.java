package io.millrace.server.internal.jobs;

import io.millrace.engine.tooling.StateBudget;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that a server's jobs share for their state. Each is promised its limit if all their limits fit, and else an equal part of half. The
 * rest goes to whoever needs it first, and what a job holds is never taken from it. Any thread may use it.
 */
public final class StateMemory {
    /** One part in this many is left for the port, journals, previews, explanations and the views of stopped jobs. */
    private static final int SPARE_PART = 8;

    private final long totalBytes;
    private final long limitBytes;
    private final long loanBytes;
    private final Set<Share> shares = new HashSet<>();

    /** A checkpoint can copy every page, so state gets half of the direct memory that is not spare. */
    public StateMemory(long directMemoryBytes, long limitBytes) {
        this.totalBytes = (directMemoryBytes - directMemoryBytes / SPARE_PART) / 2;
        this.limitBytes = limitBytes;
        this.loanBytes = directMemoryBytes / SPARE_PART / 2;
    }

    /** For a job that is about to start. Its promise holds from now until it is closed. */
    synchronized Share open() {
        Share share = new Share();
        shares.add(share);
        return share;
    }

    private long promiseBytes() {
        long evenBytes = totalBytes / Math.max(1, shares.size());
        return limitBytes <= evenBytes ? limitBytes : evenBytes / 2;
    }

    /** For one replay at a time. It is half of the spare memory, so no job ever lacks what it takes. */
    StateBudget lend() {
        AtomicLong heldBytes = new AtomicLong();
        return new StateBudget() {
            @Override
            public Optional<String> take(long bytes) {
                if (heldBytes.get() + bytes > loanBytes) {
                    return Optional.of(
                            "the server lends a replay " + loanBytes
                                    + " bytes for its copy of the state. Raise -XX:MaxDirectMemorySize, or run 'millrace journal why' on the job's journal.");
                }
                heldBytes.addAndGet(bytes);
                return Optional.empty();
            }

            @Override
            public void giveBack(long bytes) {
                heldBytes.addAndGet(-bytes);
            }
        };
    }

    /** One job's part. */
    final class Share implements StateBudget, AutoCloseable {
        private long heldBytes;

        @Override
        public Optional<String> take(long bytes) {
            synchronized (StateMemory.this) {
                if (heldBytes + bytes > mostBytes()) {
                    return Optional.of("the job holds " + heldBytes + " of the server's " + totalBytes
                            + " bytes for state, and the rest is held by its other jobs or promised to them. "
                            + "Raise -XX:MaxDirectMemorySize, stop another job, or keep less state.");
                }
                heldBytes += bytes;
                return Optional.empty();
            }
        }

        @Override
        public void giveBack(long bytes) {
            synchronized (StateMemory.this) {
                heldBytes -= bytes;
            }
        }

        /** Less than the others' where those held most of the memory before this job came. */
        long promisedBytes() {
            synchronized (StateMemory.this) {
                return shares.contains(this) ? Math.min(promiseBytes(), leftByOthers(0)) : 0;
            }
        }

        @Override
        public void close() {
            synchronized (StateMemory.this) {
                shares.remove(this);
            }
        }

        /** Whether it could now hold this many times what it does. */
        boolean hasRoomFor(int times) {
            synchronized (StateMemory.this) {
                return times * heldBytes <= mostBytes();
            }
        }

        private long mostBytes() {
            return Math.max(promisedBytes(), leftByOthers(promiseBytes()));
        }

        private long leftByOthers(long leastBytesOfEach) {
            return totalBytes
                    - shares.stream()
                            .filter(other -> !other.equals(this))
                            .mapToLong(other -> Math.max(other.heldBytes, leastBytesOfEach))
                            .sum();
        }
    }
}
