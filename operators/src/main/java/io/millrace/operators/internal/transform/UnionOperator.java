package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.List;
import java.util.stream.IntStream;

/** Merges streams into one, in order of arrival, under their {@link CombinedWatermark}. */
public final class UnionOperator implements Persistent {
    private final Operator next;
    private final CombinedWatermark watermark;
    private final List<Operator> sides;

    public UnionOperator(int streams, Operator next) {
        this.next = next;
        this.watermark = new CombinedWatermark(streams);
        this.sides = IntStream.range(0, streams)
                .<Operator>mapToObj(i -> new Port(watermark.side(i)))
                .toList();
    }

    /** One operator for each stream to feed. */
    public List<Operator> sides() {
        return sides;
    }

    @Override
    public void persist(SavedFields fields) {
        watermark.persist(fields);
    }

    /** The highest last watermark of the streams that have ended. Any thread may ask, and hears a moment late. */
    public long endedAtNs() {
        return watermark.endedAtNs();
    }

    private final class Port implements Operator {
        private final CombinedWatermark.Side side;

        Port(CombinedWatermark.Side side) {
            this.side = side;
        }

        @Override
        public void onRow(FlatRow row, long timeNs) {
            next.onRow(row, timeNs);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            if (watermark.take(side, watermarkNs, silenceNs)) {
                next.onWatermark(watermark.watermarkNs(), watermark.silenceNs());
            }
        }
    }
}
