package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;

/**
 * Joins streams into one, in the order that their rows come. Its watermark is the least of those that have not ended and are not idle. While all
 * are idle, it is the highest, with the shortest silence.
 */
public final class Union {
    private final Operator next;
    private final Side[] sides;
    private long watermarkNs = Operator.NO_TIME;
    private long silenceNs;

    private Union(int streams, Operator next) {
        this.next = next;
        this.sides = new Side[streams];
        Arrays.setAll(sides, i -> new Side());
    }

    /** One operator for each stream to feed. */
    public static List<Operator> of(int streams, Operator next) {
        return List.of(new Union(streams, next).sides);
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
