package io.millrace.operators.internal.window;

import io.millrace.operators.TimeWindow;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Tumbling or sliding windows. */
public record GridWindow(Duration size, Duration slide, Duration offset, ZoneId zone)
        implements WindowSpec, TimeWindow {
    private static final long MAX_OVERLAP = 1_000_000;

    @Override
    public GridWindow offsetBy(Duration newOffset) {
        return new GridWindow(size, slide, newOffset, zone);
    }

    @Override
    public GridWindow inZone(ZoneId newZone) {
        return new GridWindow(size, slide, offset, newZone);
    }

    @Override
    public GroupingSpec aggregating(Grouping grouping, boolean onEventTime, long latenessNs, long ttlNs) {
        long sizeNs = Durations.positiveNs("the window's size", size);
        long slideNs = Durations.positiveNs("the window's slide", slide);
        Durations.signedNs("the window's offset", offset);
        if (sizeNs / slideNs > MAX_OVERLAP) {
            throw new IllegalArgumentException("each row would give " + sizeNs / slideNs
                    + " results, past the limit of " + MAX_OVERLAP + ": lengthen the slide, or use a look-back");
        }
        grouping.checkRoomFor(sizeNs == slideNs ? 1 : 2);
        return sizeNs == slideNs
                ? new TumblingSpec(this, grouping, onEventTime, latenessNs)
                : new SlidingSpec(this, grouping, onEventTime, latenessNs);
    }

    /** For a window that {@link #aggregating} has checked. */
    public Grid grid() {
        return new Grid(size.toNanos(), slide.toNanos(), offset.toNanos(), WallClock.of(zone, slide.toNanos()));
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
