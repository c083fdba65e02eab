package io.millrace.operators.internal.window;

import io.millrace.operators.TimeWindow;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.OperatorFactory;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Tumbling or sliding windows. */
public record GridSpec(Duration size, Duration slide, Duration offset, ZoneId zone) implements WindowSpec, TimeWindow {
    private static final long MAX_OVERLAP = 1_000_000;

    @Override
    public GridSpec offsetBy(Duration newOffset) {
        return new GridSpec(size, slide, newOffset, zone);
    }

    @Override
    public GridSpec inZone(ZoneId newZone) {
        return new GridSpec(size, slide, offset, newZone);
    }

    @Override
    public OperatorFactory aggregating(Grouping grouping, long latenessNs, long ttlNs) {
        long sizeNs = Durations.positiveNs("the window's size", size);
        long slideNs = Durations.positiveNs("the window's slide", slide);
        long offsetNs = Durations.signedNs("the window's offset", offset);
        if (sizeNs / slideNs > MAX_OVERLAP) {
            throw new IllegalArgumentException("each row would give " + sizeNs / slideNs
                    + " results, past the limit of " + MAX_OVERLAP + ": lengthen the slide, or use a look-back");
        }
        grouping.checkRoomFor(sizeNs == slideNs ? 1 : 2);
        Grid grid = new Grid(sizeNs, slideNs, offsetNs, WallClock.of(zone, slideNs));
        return (context, next) -> sizeNs == slideNs
                ? new TumblingAggregate(context, grid, latenessNs, grouping, next)
                : new SlidingAggregate(context, grid, latenessNs, grouping, next);
    }

    @Override
    public boolean firesAgain(long latenessNs) {
        return latenessNs > 0;
    }

    @Override
    public String toString() {
        return (size.equals(slide)
                        ? "tumbling " + Durations.spell(size)
                        : "sliding " + Durations.spell(size) + " every " + Durations.spell(slide))
                + (offset.isZero() ? "" : " offset by " + Durations.spell(offset))
                + (zone.equals(ZoneOffset.UTC) ? "" : " in " + zone);
    }

    @Override
    public boolean merges() {
        return !size.equals(slide);
    }
}
