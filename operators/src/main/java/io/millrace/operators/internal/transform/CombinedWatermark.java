package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.Arrays;

/**
 * The watermark of several streams: the lowest among those that have not ended and are not idle. While all are idle, it is the highest,
 * with the shortest silence. One thread owns it.
 */
public final class CombinedWatermark implements Persistent {
    private final Side[] sides;
    private long watermarkNs = Operator.NO_TIME;
    private long silenceNs;

    /** One of the streams. */
    public static final class Side {
        private long watermarkNs = Operator.NO_TIME;
        private long beforeEndNs = Operator.NO_TIME;
        private long silenceNs;
    }

    public CombinedWatermark(int streams) {
        this.sides = new Side[streams];
        Arrays.setAll(sides, i -> new Side());
    }

    public Side side(int index) {
        return sides[index];
    }

    public long watermarkNs() {
        return watermarkNs;
    }

    public long silenceNs() {
        return silenceNs;
    }

    /** Takes one stream's watermark, and says whether that has changed the combined one. */
    public boolean take(Side side, long sideNs, long sideSilenceNs) {
        side.watermarkNs = sideNs;
        side.beforeEndNs = sideNs == Operator.END_OF_TIME ? side.beforeEndNs : sideNs;
        side.silenceNs = sideSilenceNs;
        return combine();
    }

    /** A quicker {@link #take}, where there is just one other stream. */
    public boolean takeBeside(Side other, Side side, long sideNs, long sideSilenceNs) {
        if ((sideSilenceNs | other.silenceNs) != 0 || sideNs == Operator.END_OF_TIME) {
            return take(side, sideNs, sideSilenceNs);
        }
        side.watermarkNs = sideNs;
        side.beforeEndNs = sideNs;
        side.silenceNs = 0;
        return moveTo(Math.min(sideNs, other.watermarkNs), 0);
    }

    /** The highest last watermark of the streams that have ended. Any thread may ask, and hears a moment late. */
    public long endedAtNs() {
        long highestNs = Operator.NO_TIME;
        for (Side side : sides) {
            if (side.watermarkNs == Operator.END_OF_TIME) {
                highestNs = Math.max(highestNs, side.beforeEndNs);
            }
        }
        return highestNs;
    }

    @Override
    public void persist(SavedFields fields) {
        watermarkNs = fields.keep(watermarkNs);
        silenceNs = fields.keep(silenceNs);
        for (Side side : sides) {
            side.watermarkNs = fields.keep(side.watermarkNs);
            side.beforeEndNs = fields.keep(side.beforeEndNs);
            side.silenceNs = fields.keep(side.silenceNs);
        }
    }

    public StateValues values() {
        return StateValues.NONE
                .with("watermark", watermarkNs)
                .with("silence", silenceNs)
                .with(
                        "sides",
                        Arrays.stream(sides)
                                .map(side -> StateValues.NONE
                                        .with("watermark", side.watermarkNs)
                                        .with("beforeEnd", side.beforeEndNs)
                                        .with("silence", side.silenceNs))
                                .toList());
    }

    public void load(StateValues values) {
        watermarkNs = values.number("watermark");
        silenceNs = values.number("silence");
        for (int i = 0; i < sides.length; i++) {
            StateValues side = values.list("sides").get(i);
            sides[i].watermarkNs = side.number("watermark");
            sides[i].beforeEndNs = side.number("beforeEnd");
            sides[i].silenceNs = side.number("silence");
        }
    }

    private boolean combine() {
        long leastActiveNs = Operator.END_OF_TIME;
        long highestNs = Operator.NO_TIME;
        long shortestSilenceNs = Long.MAX_VALUE;
        for (Side side : sides) {
            highestNs = Math.max(highestNs, side.beforeEndNs);
            if (side.silenceNs == 0) {
                leastActiveNs = Math.min(leastActiveNs, side.watermarkNs);
            } else {
                shortestSilenceNs = Math.min(shortestSilenceNs, side.silenceNs);
            }
        }
        boolean allIdle = leastActiveNs == Operator.END_OF_TIME && shortestSilenceNs != Long.MAX_VALUE;
        return allIdle ? moveTo(highestNs, shortestSilenceNs) : moveTo(leastActiveNs, 0);
    }

    private boolean moveTo(long newWatermarkNs, long newSilenceNs) {
        if (newWatermarkNs == watermarkNs && newSilenceNs == silenceNs) {
            return false;
        }
        watermarkNs = newWatermarkNs;
        silenceNs = newSilenceNs;
        return true;
    }
}
