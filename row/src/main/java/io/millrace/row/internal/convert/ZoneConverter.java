package io.millrace.row.internal.convert;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * Converts between instants and a zone's wall clock, both as nanoseconds since 1970. It caches the period between two
 * offset transitions, and allocates only on leaving it. One thread owns it.
 */
public final class ZoneConverter {
    private static final long NS_PER_SECOND = 1_000_000_000L;

    /** No change of offset skips or repeats more than this. */
    private static final long MARGIN_SECONDS = 2 * 86_400;

    private final ZoneRules rules;
    private long fromSecond = Long.MAX_VALUE;
    private long untilSecond;
    private long offsetSeconds;

    /**
     * Caches the nearest transition and the offsets around it, since local times near one alternate between the two.
     */
    private long changeSecond = Long.MAX_VALUE;

    private long beforeSeconds;
    private long afterSeconds;

    public ZoneConverter(ZoneId id) {
        rules = id.getRules();
    }

    public long toLocalNs(long epochNs) {
        moveTo(Math.floorDiv(epochNs, NS_PER_SECOND));
        return epochNs + offsetSeconds * NS_PER_SECOND;
    }

    /** A time that the clock showed twice is the earlier one, and one that it skipped moves on by the gap. */
    public long toEpochNs(long localNs) {
        long localSecond = Math.floorDiv(localNs, NS_PER_SECOND);
        if (changeSecond == Long.MAX_VALUE || Math.abs(localSecond - changeSecond) > MARGIN_SECONDS) {
            moveTo(localSecond - MARGIN_SECONDS);
            if (untilSecond > localSecond + MARGIN_SECONDS) {
                return localNs - offsetSeconds * NS_PER_SECOND;
            }
            changeSecond = untilSecond;
            beforeSeconds = offsetSeconds;
            afterSeconds = rules.getOffset(Instant.ofEpochSecond(changeSecond)).getTotalSeconds();
        }
        boolean after = localSecond >= changeSecond + Math.max(beforeSeconds, afterSeconds);
        return localNs - (after ? afterSeconds : beforeSeconds) * NS_PER_SECOND;
    }

    private void moveTo(long epochSecond) {
        if (epochSecond >= fromSecond && epochSecond < untilSecond) {
            return;
        }
        Instant instant = Instant.ofEpochSecond(epochSecond);
        ZoneOffsetTransition last = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        fromSecond = last == null ? Long.MIN_VALUE : last.toEpochSecond();
        untilSecond = next == null ? Long.MAX_VALUE : next.toEpochSecond();
        offsetSeconds = rules.getOffset(instant).getTotalSeconds();
    }
}
