package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.Arrays;
import java.util.List;

/**
 * Merges streams into one, in order of arrival. Its watermark is the lowest among the streams that have not ended and
 * are not idle. While all are idle, it is the highest, with the shortest silence.
 */
public final class UnionOperator implements Persistent {
    private final Operator next;
    private final Side[] sides;
    private long watermarkNs = Operator.NO_TIME;
    private long silenceNs;

    public UnionOperator(int streams, Operator next) {
        this.next = next;
        this.sides = new Side[streams];
        Arrays.setAll(sides, i -> new Side());
    }

    /** One operator for each stream to feed. */
    public List<Operator> sides() {
        return List.of(sides);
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

    private void combine() {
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
        long newWatermarkNs = allIdle ? highestNs : leastActiveNs;
        long newSilenceNs = allIdle ? shortestSilenceNs : 0;
        if (newWatermarkNs != watermarkNs || newSilenceNs != silenceNs) {
            watermarkNs = newWatermarkNs;
            silenceNs = newSilenceNs;
            next.onWatermark(watermarkNs, silenceNs);
        }
    }

    private final class Side implements Operator {
        private long watermarkNs = NO_TIME;
        private long beforeEndNs = NO_TIME;
        private long silenceNs;

        @Override
        public void onRow(FlatRow row, long timeNs) {
            next.onRow(row, timeNs);
        }

        @Override
        public void onWatermark(long newWatermarkNs, long newSilenceNs) {
            watermarkNs = newWatermarkNs;
            beforeEndNs = newWatermarkNs == END_OF_TIME ? beforeEndNs : newWatermarkNs;
            silenceNs = newSilenceNs;
            combine();
        }
    }
}
