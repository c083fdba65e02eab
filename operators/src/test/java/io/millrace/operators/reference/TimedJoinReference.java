package io.millrace.operators.reference;

import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/** A join by time, which never lets go of a right row. */
abstract class TimedJoinReference extends Reference {
    static final Comparator<Event> BY_TIME =
            Comparator.comparingLong(Event::timeNs).thenComparingLong(Event::serial);

    final List<Event> rights = new ArrayList<>();

    /** Rows before this time are late. */
    long closedNs = Long.MIN_VALUE;

    /** Like {@link #closedNs}, by the right stream's watermark alone. */
    long rightClosedNs = Long.MIN_VALUE;

    private final long[] watermarksNs = {Long.MIN_VALUE, Long.MIN_VALUE};
    private final long latenessNs;
    private final long holdBackNs;

    /** A result may lie {@code holdBackNs} before the last row that is not late. */
    TimedJoinReference(long latenessNs, long holdBackNs) {
        this.latenessNs = latenessNs;
        this.holdBackNs = holdBackNs;
    }

    abstract void onLeft(Event row);

    void onRight(Event row) {}

    /** Gives the results that waited for a watermark. */
    abstract void settle();

    @Override
    final void onRow(Event row) {
        if (row.timeNs() < closedNs) {
            late(row);
        } else if (row.side() == Side.LEFT) {
            onLeft(row);
        } else {
            rights.add(row);
            onRight(row);
        }
    }

    @Override
    final OptionalLong onWatermark(Mark mark) {
        long beforeNs = Math.min(watermarksNs[0], watermarksNs[1]);
        watermarksNs[mark.side().ordinal()] = mark.timeNs();
        long bothNs = Math.min(watermarksNs[0], watermarksNs[1]);
        closedNs = Math.max(closedNs, minus(bothNs, latenessNs));
        rightClosedNs = Math.max(rightClosedNs, minus(watermarksNs[1], latenessNs));
        settle();
        return bothNs == beforeNs ? OptionalLong.empty() : OptionalLong.of(minus(bothNs, latenessNs + holdBackNs));
    }
}
