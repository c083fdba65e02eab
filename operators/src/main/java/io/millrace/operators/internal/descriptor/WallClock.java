package io.millrace.operators.internal.descriptor;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A zone's wall time, made monotonic: when clocks go back, it stands still until they have caught up. It holds the
 * zone's transitions in a table, since asking the JDK allocates. Immutable.
 */
final class WallClock {
    private static final long NS_PER_SECOND = 1_000_000_000L;
    private static final long HOUR_NS = 3600 * NS_PER_SECOND;
    private static final Instant FIRST = Instant.parse("1678-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("2262-01-01T00:00:00Z");

    /**
     * For each period of constant offset: when it begins, and the wall time reached just before. The first has no
     * start.
     */
    private final long[] beginsNs;

    private final long[] reachedNs;
    private final long[] offsetsNs;

    private WallClock(ZoneRules rules) {
        List<ZoneOffsetTransition> changes = Stream.iterate(
                        rules.nextTransition(FIRST),
                        change -> change != null && change.getInstant().isBefore(LAST),
                        change -> rules.nextTransition(change.getInstant()))
                .toList();
        beginsNs = new long[changes.size() + 1];
        reachedNs = new long[beginsNs.length];
        offsetsNs = new long[beginsNs.length];
        beginsNs[0] = Long.MIN_VALUE;
        reachedNs[0] = Long.MIN_VALUE;
        offsetsNs[0] = rules.getOffset(FIRST).getTotalSeconds() * NS_PER_SECOND;
        for (int i = 1; i < beginsNs.length; i++) {
            beginsNs[i] = changes.get(i - 1).toEpochSecond() * NS_PER_SECOND;
            offsetsNs[i] = changes.get(i - 1).getOffsetAfter().getTotalSeconds() * NS_PER_SECOND;
            reachedNs[i] = Math.max(reachedNs[i - 1], beginsNs[i] - 1 + offsetsNs[i - 1]);
        }
    }

    /**
     * Uses the standard offset where the slide divides an hour. A one-hour transition doesn't move such a grid, and
     * standing still would stretch one of its windows.
     */
    static WallClock of(ZoneId zone, long slideNs) {
        return new WallClock(
                HOUR_NS % slideNs == 0 ? zone.getRules().getStandardOffset(LAST).getRules() : zone.getRules());
    }

    long wallNs(long timeNs) {
        int found = Arrays.binarySearch(beginsNs, timeNs);
        int period = found >= 0 ? found : -found - 2;
        return Math.max(reachedNs[period], timeNs + offsetsNs[period]);
    }

    /** The first instant at which the wall time is this or later. */
    long timeNs(long wallNs) {
        int found = Arrays.binarySearch(reachedNs, wallNs);
        int period = found >= 0 ? found - 1 : -found - 2;
        return Math.max(beginsNs[period], wallNs - offsetsNs[period]);
    }
}
