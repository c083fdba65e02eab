package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.key.KeyBytes;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RankTrees;
import io.millrace.state.internal.map.NestedMaps;
import java.util.List;

/**
 * Counts the distinct values in any span by two searches. A value is counted for its first row in the span. So a row counts from its
 * own time, or from when its value's previous row has left the span, until it leaves too: the count is the rows that have begun to
 * count less those that have left.
 *
 * <pre>
 * key   | bag of the times at which rows begin to count | bag of the rows' times | map from each value to a bag of its rows' times |
 * </pre>
 */
final class DistinctIndex implements RangeIndex {
    private static final int TIMES = RankTrees.HOLDER_BYTES;
    private static final int VALUES = TIMES + RankTrees.HOLDER_BYTES;

    private final RowLog log;
    private final Column column;
    private final Column target;
    private final long spanNs;
    private final KeyBytes bytes;
    private final RankTrees bags;
    private final NestedMaps values;

    DistinctIndex(StateStore store, RowLog log, Column column, Column target, long spanNs) {
        this.log = log;
        this.column = column;
        this.target = target;
        this.spanNs = spanNs;
        this.bytes = new KeyBytes(List.of(column));
        this.bags = new RankTrees(store, false);
        this.values = new NestedMaps(store, RankTrees.HOLDER_BYTES);
    }

    @Override
    public int sizeBytes() {
        return VALUES + NestedMaps.ROOT_BYTES;
    }

    @Override
    public void begin(long at) {
        for (long position = log.first(); position < log.end(); position++) {
            change(at, position, 1);
        }
    }

    @Override
    public void onInserted(long at, long position) {
        change(at, position, 1);
    }

    @Override
    public void onRemoving(long at, long position) {
        change(at, position, -1);
    }

    @Override
    public void onDropping(long at, long position) {
        for (long dropped = log.first(); dropped < position; dropped++) {
            change(at, dropped, -1);
        }
    }

    @Override
    public void write(long at, long fromNs, long from, long to, FlatRow out) {
        out.putSlot(target, count(at, log.timeNs(to - 1), true) - count(at + TIMES, fromNs, false));
    }

    @Override
    public void free(long at) {
        bags.clear(at);
        bags.clear(at + TIMES);
        for (long own = values.first(at + VALUES); own != StateStore.NONE; own = values.next(own)) {
            bags.clear(own);
        }
        values.clear(at + VALUES);
    }

    @Override
    public void persist(SavedFields fields) {
        values.persist(fields);
    }

    /** Adds a row or, with -1, takes it out. Either changes when its value's next row begins to count. */
    private void change(long at, long position, int rows) {
        FlatRow row = log.row(position);
        if (!row.has(column)) {
            return;
        }
        long timeNs = log.timeNs(position);
        int length = bytes.encode(row);
        long own = values.findOrInsert(at + VALUES, bytes.buffer(), 0, length);
        if (rows < 0) {
            add(own, timeNs, rows);
        }
        long earlier = count(own, timeNs, true);
        long freeFromNs = earlier == 0 ? Long.MIN_VALUE : leavesNs(bags.low(bags.nodeAt(own, earlier - 1)));
        if (earlier < bags.size(own)) {
            long nextNs = bags.low(bags.nodeAt(own, earlier));
            add(at, Math.max(nextNs, freeFromNs), -rows);
            add(at, Math.max(nextNs, leavesNs(timeNs)), rows);
        }
        add(at, Math.max(timeNs, freeFromNs), rows);
        add(at + TIMES, timeNs, rows);
        if (rows > 0) {
            add(own, timeNs, rows);
        } else if (bags.size(own) == 0) {
            values.removeAt(at + VALUES, own);
        }
    }

    /** The first time whose span lacks a row of this time. */
    private long leavesNs(long timeNs) {
        return Durations.plus(Durations.plus(timeNs, spanNs), 1);
    }

    private void add(long bag, long timeNs, int copies) {
        bags.add(bag, timeNs >> 63, timeNs, copies);
    }

    private long count(long bag, long timeNs, boolean orEqual) {
        return bags.countBelow(bag, timeNs >> 63, timeNs, orEqual);
    }
}
