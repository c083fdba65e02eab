package io.millrace.operators.internal.descriptor;

import io.millrace.operators.TimeWindow;
import io.millrace.operators.internal.Durations;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Tumbling or sliding windows. */
public record GridWindow(Duration size, Duration slide, Duration offset, ZoneId zone)
        implements WindowDescriptor, TimeWindow {

    @Override
    public GridWindow offsetBy(Duration newOffset) {
        return new GridWindow(size, slide, newOffset, zone);
    }

    @Override
    public GridWindow inZone(ZoneId newZone) {
        return new GridWindow(size, slide, offset, newZone);
    }

    /** The window's grid. Call it only after {@code WindowSpecs} has checked the window. */
    public WindowGrid grid() {
        return new WindowGrid(size.toNanos(), slide.toNanos(), offset.toNanos(), WallClock.of(zone, slide.toNanos()));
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
