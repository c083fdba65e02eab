package io.millrace.operators.internal.descriptor;

import io.millrace.row.BadRowException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Numbered windows of one size, one starting every slide on a wall clock. Immutable. */
public final class WindowGrid {
    private static final long ZONE_MARGIN_NS = TimeUnit.DAYS.toNanos(2);

    private final long sizeNs;
    private final long slideNs;
    private final long offsetNs;
    private final WallClock clock;

    /** For times within this distance of 1970, no sum here overflows a long. */
    private final long reachNs;

    WindowGrid(long sizeNs, long slideNs, long offsetNs, WallClock clock) {
        this.sizeNs = sizeNs;
        this.slideNs = slideNs;
        this.offsetNs = Math.floorMod(offsetNs, slideNs);
        this.clock = clock;
        this.reachNs = Long.MAX_VALUE - sizeNs - slideNs - ZONE_MARGIN_NS;
    }

    public static BadRowException outOfRange(long timeNs) {
        return new BadRowException("the window of " + Instant.ofEpochSecond(0, timeNs)
                + " reaches past the range of a TIMESTAMP: check the row's time and its unit");
    }

    /** Throws {@link BadRowException} unless a row can have this time. */
    public void check(long timeNs) {
        if (!reaches(timeNs)) {
            throw outOfRange(timeNs);
        }
    }

    /** Whether a row can have this time. */
    public boolean reaches(long timeNs) {
        return timeNs <= reachNs && timeNs >= -reachNs;
    }

    /** How many slides a window spans, counting a part as one. */
    public long slides() {
        return (sizeNs - 1) / slideNs + 1;
    }

    public long lastStartingBy(long timeNs) {
        return Math.floorDiv(wallNs(timeNs) - offsetNs, slideNs);
    }

    public long firstEndingAfter(long timeNs) {
        return Math.floorDiv(wallNs(timeNs) - offsetNs - sizeNs, slideNs) + 1;
    }

    public long startNs(long window) {
        return clock.timeNs(window * slideNs + offsetNs);
    }

    public long endNs(long window) {
        return clock.timeNs(window * slideNs + offsetNs + sizeNs);
    }

    private long wallNs(long timeNs) {
        return clock.wallNs(Math.max(-reachNs, Math.min(timeNs, reachNs)));
    }
}
