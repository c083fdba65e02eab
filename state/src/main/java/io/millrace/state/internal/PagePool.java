package io.millrace.state.internal;

import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory of one job's state, and its limit. Any thread may call it; stores do so only to take or return a
 * page. Returned pages are kept for reuse.
 */
public final class PagePool implements AutoCloseable {
    private static final long IDLE_ALLOWANCE_BYTES = 8 << 20;

    /** It borrows in steps, so that a growing job seldom meets the others at their lender. */
    private static final long LOAN_BYTES = 256 << 10;

    private final long limitBytes;
    private final LongFunction<Optional<String>> borrow;
    private final LongConsumer giveBack;
    private final Object lock = new Object();
    private final @Nullable Page[] idleBySizeClass = new Page[SizeClasses.COUNT];
    private long reservedBytes;
    private long usedBytes;

    /** The used bytes that only snapshots hold. They don't count against the limit, or saving a full store would fail its job. */
    private long frozenBytes;

    /** The most that its stores have held at once, rounded up to a step. */
    private long borrowedBytes;

    private boolean closed;

    /** Creates a pool that holds no memory yet, and whose stores never hold more than {@code limitBytes}. */
    public PagePool(long limitBytes) {
        this(limitBytes, bytes -> Optional.empty(), bytes -> {});
    }

    /** The same for memory that other pools share. {@code borrow} grants more bytes or says why not, and {@code giveBack} gets them after the close. */
    public PagePool(long limitBytes, LongFunction<Optional<String>> borrow, LongConsumer giveBack) {
        if (limitBytes <= 0) {
            throw new IllegalArgumentException("The state memory limit must be above 0 bytes, but is " + limitBytes);
        }
        this.limitBytes = limitBytes;
        this.borrow = borrow;
        this.giveBack = giveBack;
    }

    public long limitBytes() {
        return limitBytes;
    }

    /** The bytes taken from the operating system, whether in use or idle. */
    public long reservedBytes() {
        synchronized (lock) {
            return reservedBytes;
        }
    }

    /** The bytes that stores and their snapshots hold. */
    public long usedBytes() {
        synchronized (lock) {
            return usedBytes;
        }
    }

    /**
     * Frees all idle memory at once. What an open store or snapshot holds is freed the moment that it closes, and not
     * before, since its thread may still touch it.
     */
    @Override
    public void close() {
        synchronized (lock) {
            closed = true;
            freeIdleDownTo(0);
            giveBackIfUnused();
        }
    }

    /** Hands out a page with any content. {@code roomBytes} is the size of a size class. */
    Page take(String owner, int roomBytes) {
        return take(owner, roomBytes, true);
    }

    /** Hands out a page for the copy of one that is about to be {@link #freeze frozen}. The limit doesn't apply. */
    Page takeCopy(String owner, int roomBytes) {
        return take(owner, roomBytes, false);
    }

    /** The bytes that stores can still take. */
    long freeBytes() {
        synchronized (lock) {
            return limitBytes - (usedBytes - frozenBytes);
        }
    }

    /** Notes that a snapshot alone now holds these bytes or, for a negative number, is about to give them back. */
    void freeze(long bytes) {
        synchronized (lock) {
            frozenBytes += bytes;
        }
    }

    private Page take(String owner, int roomBytes, boolean limited) {
        int footprintBytes = Page.footprintBytes(roomBytes);
        synchronized (lock) {
            if (closed) {
                throw new IllegalStateException("The state of '" + owner + "' cannot grow: its page pool is closed");
            }
            if (limited && footprintBytes > freeBytes()) {
                throw new StateLimitException("The state of '" + owner + "' needs " + footprintBytes
                        + " more bytes, but the job already holds " + (usedBytes - frozenBytes)
                        + " of its state memory limit of "
                        + limitBytes + " bytes. Raise the limit, or keep less state: fewer keys or shorter windows.");
            }
            if (limited) {
                borrowFor(owner, footprintBytes);
            }
            usedBytes += footprintBytes;

            Page idle = popIdle(SizeClasses.classOf(roomBytes));
            if (idle != null) {
                return idle;
            }
            reservedBytes += footprintBytes;
            // Free idle pages of other sizes, or a growing value would leave one of each size behind.
            freeIdleDownTo(Math.min(limitBytes, 2 * borrowedBytes + IDLE_ALLOWANCE_BYTES));
        }
        return reserve(owner, roomBytes);
    }

    void give(Page page) {
        synchronized (lock) {
            usedBytes -= page.footprintBytes();
            if (closed) {
                free(page);
                giveBackIfUnused();
            } else {
                int sizeClass = SizeClasses.classOf(page.roomBytes);
                page.next = idleBySizeClass[sizeClass];
                idleBySizeClass[sizeClass] = page;
            }
        }
    }

    /** Gives back a chain of pages linked by {@link Page#next}. */
    void giveAll(@Nullable Page first) {
        for (Page page = first; page != null; ) {
            Page next = page.next;
            give(page);
            page = next;
        }
    }

    private void borrowFor(String owner, int footprintBytes) {
        long lackingBytes = usedBytes - frozenBytes + footprintBytes - borrowedBytes;
        if (lackingBytes > 0) {
            long askedBytes = Math.max(lackingBytes, Math.min(LOAN_BYTES, limitBytes - borrowedBytes));
            Optional<String> refusal = borrow.apply(askedBytes);
            if (refusal.isPresent()) {
                throw new StateLimitException(
                        "The state of '" + owner + "' needs " + askedBytes + " more bytes, but " + refusal.get());
            }
            borrowedBytes += askedBytes;
        }
    }

    private void giveBackIfUnused() {
        if (usedBytes == 0 && borrowedBytes > 0) {
            giveBack.accept(borrowedBytes);
            borrowedBytes = 0;
        }
    }

    /** Runs outside the lock: the JVM zeroes the memory, and other stages should not wait for that. */
    private Page reserve(String owner, int roomBytes) {
        while (true) {
            try {
                return new Page(roomBytes);
            } catch (OutOfMemoryError refusal) {
                synchronized (lock) {
                    if (reservedBytes == usedBytes) {
                        int footprintBytes = Page.footprintBytes(roomBytes);
                        usedBytes -= footprintBytes;
                        reservedBytes -= footprintBytes;
                        throw new StateLimitException(
                                "The state of '" + owner + "' needs " + footprintBytes
                                        + " more bytes, but the JVM refused them with the job holding " + usedBytes
                                        + " of its state memory limit of " + limitBytes
                                        + " bytes. Raise -XX:MaxDirectMemorySize, or keep less state. The JVM said: "
                                        + refusal.getMessage(),
                                refusal);
                    }
                    freeIdleDownTo(0);
                }
            }
        }
    }

    private void freeIdleDownTo(long targetBytes) {
        for (int sizeClass = SizeClasses.COUNT - 1; sizeClass >= 0 && reservedBytes > targetBytes; ) {
            Page page = popIdle(sizeClass);
            if (page == null) {
                sizeClass--;
            } else {
                free(page);
            }
        }
    }

    private @Nullable Page popIdle(int sizeClass) {
        Page page = idleBySizeClass[sizeClass];
        if (page != null) {
            idleBySizeClass[sizeClass] = page.next;
            page.next = null;
        }
        return page;
    }

    private void free(Page page) {
        reservedBytes -= page.footprintBytes();
        page.free();
    }
}
