package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/**
 * Variance or standard deviation, by Welford's and Chan's updates, which stay accurate where the values lie close together. State:
 * {@code | count | mean | sum of squared distances from the mean |}.
 *
 * @param lostDegrees 1 for a sample, 0 for a population
 */
public record Variance(Column column, int lostDegrees, boolean root) implements Accumulator.Pure {
    private static final int MEAN = 8;
    private static final int SQUARES = 16;

    @Override
    public StateStruct struct(StateStore store) {
        return new StateStruct(store).word("count", 0).word("mean", MEAN).word("squares", SQUARES);
    }

    @Override
    public int sizeBytes() {
        return SQUARES + Double.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (row.has(column)) {
            double value = NumberKeys.toDouble(row, column);
            include(at, 1, value, Double.isFinite(value) ? 0 : Double.NaN);
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        if (Memory.getLong(from) > 0) {
            include(at, Memory.getLong(from), Memory.getDouble(from + MEAN), Memory.getDouble(from + SQUARES));
        }
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        long degrees = Memory.getLong(at) - lostDegrees;
        if (degrees > 0) {
            double variance = Memory.getDouble(at + SQUARES) / degrees;
            out.putSlot(target, Double.doubleToLongBits(root ? Math.sqrt(variance) : variance));
        }
    }

    private static void include(long at, long count, double mean, double squares) {
        long before = Memory.getLong(at);
        double share = (double) count / (before + count);
        double distance = mean - Memory.getDouble(at + MEAN);
        Memory.putLong(at, before + count);
        Memory.putDouble(at + MEAN, Memory.getDouble(at + MEAN) + distance * share);
        Memory.putDouble(
                at + SQUARES, Memory.getDouble(at + SQUARES) + squares + distance * (before * share) * distance);
    }
}
