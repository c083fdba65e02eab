package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

/** A ring of rows, numbered from 1. A new one takes the place of the oldest. */
final class TickLog {
    private static final int ENTRY_BYTES = 32;
    private static final int PRICE = 8;
    private static final int LINK = 16;

    /** Up to where an entry is needed, on a scale of the caller's, such as time. */
    private static final int UNTIL = 24;

    private final Pages pages;
    private final long capacity;
    private long last;

    TickLog(int mostRows) {
        capacity = Long.highestOneBit(2L * mostRows - 1);
        pages = new Pages(capacity * ENTRY_BYTES);
    }

    /** Gives the new entry's number. It throws if the entry that it would replace is still needed at {@code now}. */
    long add(long timeNs, long price, long link, long until, long now) {
        long entry = at(last + 1);
        if (last >= capacity && getLong(entry + UNTIL) >= now) {
            throw new IllegalStateException("a log that was sized for " + capacity + " rows is full: size it for more");
        }
        pages.put(entry, timeNs);
        putLong(entry + PRICE, price);
        putLong(entry + LINK, link);
        putLong(entry + UNTIL, until);
        return ++last;
    }

    long last() {
        return last;
    }

    /** The entries with higher numbers are still there. */
    long lastGone() {
        return Math.max(0, last - capacity);
    }

    long timeNs(long number) {
        return getLong(at(number));
    }

    long price(long number) {
        return getLong(at(number) + PRICE);
    }

    long link(long number) {
        return getLong(at(number) + LINK);
    }

    private long at(long number) {
        return pages.start + (number & (capacity - 1)) * ENTRY_BYTES;
    }
}
