package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Variance or standard deviation, by Welford's and Chan's updates, which stay accurate where the values lie close together. State:
 * {@code | count | mean | sum of squared distances from the mean |}.
 *
 * @param lostDegrees 1 for a sample, 0 for a population
 */
record Spread(Column column, int lostDegrees, boolean root) implements Accumulator {
    private static final int MEAN = 8;
    private static final int SQUARES = 16;

    @Override
    public int sizeBytes() {
        return SQUARES + Double.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        if (row.has(column)) {
            double value = Numbers.toDouble(row, column);
            include(page, StateStore.offset(address), 1, value, Double.isFinite(value) ? 0 : Double.NaN);
        }
        return true;
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        int from = StateStore.offset(other);
        if (otherPage.getLong(from) > 0) {
            include(
                    page,
                    StateStore.offset(address),
                    otherPage.getLong(from),
                    otherPage.getDouble(from + MEAN),
                    otherPage.getDouble(from + SQUARES));
        }
        return true;
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int at = StateStore.offset(address);
        long degrees = page.getLong(at) - lostDegrees;
        if (degrees > 0) {
            double variance = page.getDouble(at + SQUARES) / degrees;
            out.putSlot(target, Double.doubleToLongBits(root ? Math.sqrt(variance) : variance));
        }
    }

    private static void include(UnsafeBuffer page, int at, long count, double mean, double squares) {
        long before = page.getLong(at);
        double share = (double) count / (before + count);
        double distance = mean - page.getDouble(at + MEAN);
        page.putLong(at, before + count);
        page.putDouble(at + MEAN, page.getDouble(at + MEAN) + distance * share);
        page.putDouble(at + SQUARES, page.getDouble(at + SQUARES) + squares + distance * (before * share) * distance);
    }
}
