package io.millrace.operators.internal.analytic;

import static io.millrace.operators.internal.analytic.TimedLag.HAS_DROPPED;
import static io.millrace.operators.internal.analytic.TimedLag.MARKS;
import static io.millrace.operators.internal.analytic.TimedLag.NEWEST_CELL;
import static io.millrace.operators.internal.analytic.TimedLag.NEWEST_IS_PRESENT;
import static io.millrace.operators.internal.analytic.TimedLag.NEWEST_TIME;
import static io.millrace.operators.internal.analytic.TimedLag.SPARE_ROWS;
import static io.millrace.operators.internal.analytic.TimedLag.WAS_OUT_OF_ORDER;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.collection.Deques;

/**
 * The fast path of a {@link TimedLag} of a fixed-size value: the row is its key's newest, and replaces the oldest. A
 * lag of one row then reads only the key's slot, which avoids a second cache miss. Generated code holds it as a
 * constant.
 */
public record OrderedLag(int offset, int rows, Column kept) {

    public void write(LagOperator.Lags own, long key, FlatRow out, Column target) {
        long root = key + offset;
        if (rows > 1) {
            TimedLag.writeFixed(element(own, root, Deques.sizeAt(root) - rows), out, target);
        } else if ((Memory.getInt(root + MARKS) & NEWEST_IS_PRESENT) != 0) {
            TimedLag.writeCell(root + NEWEST_CELL, out, target);
        }
    }

    public void add(LagOperator.Lags own, long key, FlatRow values, Column source) {
        long root = key + offset;
        TimedLag.putFixed(element(own, root, Deques.sizeAt(root)), own.time.rowNs, values, source);
        Memory.putLong(root + NEWEST_TIME, own.time.rowNs);
        TimedLag.putCell(root + NEWEST_CELL, values, source);
        Deques.rotateAt(root);
        int presence = values.has(source) ? NEWEST_IS_PRESENT : 0;
        Memory.putInt(root + MARKS, (Memory.getInt(root + MARKS) & WAS_OUT_OF_ORDER) | HAS_DROPPED | presence);
    }

    /** Whether the current row can take the fast path, through {@link #write} and {@link #add}. */
    public boolean canTakeFastPath(LagOperator.Lags own, long key) {
        LagTime time = own.time;
        long root = key + offset;
        int size = Deques.sizeAt(root);
        long newestNs = Memory.getLong(root + NEWEST_TIME);
        if (size <= rows || size > TimedLag.MAX_SHORT_ROWS || newestNs > time.rowNs) {
            return false;
        }
        if (size == rows + SPARE_ROWS
                && newestNs <= time.reachedNs
                && !time.keepsAll()
                && (Memory.getInt(root + MARKS) & WAS_OUT_OF_ORDER) == 0) {
            return true;
        }
        // A short list keeps its size, so that uneven gaps don't resize it for every row. A longer one drops all that
        // it can.
        long closedNs = time.closedNs();
        return size <= rows + SPARE_ROWS
                ? newestNs < closedNs || Memory.getLong(element(own, root, rows)) < closedNs
                : Memory.getLong(element(own, root, rows)) < closedNs
                        && Memory.getLong(element(own, root, rows + 1)) >= closedNs;
    }

    private long element(LagOperator.Lags own, long root, int at) {
        return Deques.pointerInShortList(own.store(), root, at, TimedLag.elementBytes(kept));
    }
}
