package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Deques;
import io.millrace.state.internal.StateStore;

/**
 * Answers aggregates that merge cheaply with two merges, and never subtracts, so a value that has left leaves no trace.
 *
 * <p>A key has a pivot inside its range, and two stacks of totals that grow outwards from it: of the rows from a position up to the pivot, and from the pivot up
 * to a position. A range that leaves the pivot gets a new one in its middle. A row that lands among others undoes only the totals that span it.
 *
 * <pre>
 * key     | address of the notes, or NONE while the range is short |
 * notes   | pivot | stack before it | stack after it |
 * </pre>
 */
final class PivotTotals extends RangeAggregator {
    /** Adding this many rows up costs less than keeping totals. */
    private static final int SHORT_RANGE = 8;

    private static final int BEFORE = 8;
    private static final int AFTER = BEFORE + Deques.ROOT_BYTES;

    private final int offset;
    private final Deques stacks;

    PivotTotals(StateStore store, RowLog log, Aggregator aggregator, int offset) {
        super(store, log, aggregator);
        this.offset = offset;
        this.stacks = new Deques(store, aggregator.sizeBytes());
    }

    @Override
    int keyBytes() {
        return Long.BYTES;
    }

    @Override
    void write(long from, long to, FlatRow out) {
        if (to - from <= SHORT_RANGE) {
            forget();
            writeAfresh(from, to, out);
            return;
        }
        long notes = notes();
        if (notes == StateStore.NONE || store.getLong(notes) <= from || store.getLong(notes) >= to) {
            forget();
            notes = store.allocate(AFTER + Deques.ROOT_BYTES);
            store.putLong(log.key() + offset, notes);
            store.putLong(notes, from + (to - from) / 2);
        }
        long pivot = store.getLong(notes);
        try {
            aggregator.merge(scratch, totalBefore(notes + BEFORE, pivot, (int) (pivot - from)));
            aggregator.merge(scratch, totalAfter(notes + AFTER, pivot, (int) (to - pivot)));
            aggregator.write(scratch, out);
        } finally {
            aggregator.clear(scratch);
        }
    }

    @Override
    void onInserted(long position) {
        long notes = notes();
        if (notes == StateStore.NONE) {
            return;
        }
        long pivot = store.getLong(notes);
        if (position >= pivot) {
            truncate(notes + AFTER, position - pivot);
        } else {
            truncate(notes + BEFORE, pivot - position);
            store.putLong(notes, pivot + 1);
        }
    }

    @Override
    void forget() {
        long notes = notes();
        if (notes != StateStore.NONE) {
            clear(notes + BEFORE);
            clear(notes + AFTER);
            store.free(notes);
            store.putLong(log.key() + offset, StateStore.NONE);
        }
    }

    private long totalBefore(long stack, long pivot, int rows) {
        for (int size = stacks.size(stack); size < rows; size++) {
            long total = stacks.addLast(stack);
            add(pivot - 1 - size, total);
            if (size > 0) {
                aggregator.merge(total, stacks.at(stack, size - 1));
            }
        }
        return stacks.at(stack, rows - 1);
    }

    private long totalAfter(long stack, long pivot, int rows) {
        for (int size = stacks.size(stack); size < rows; size++) {
            long total = stacks.addLast(stack);
            if (size > 0) {
                aggregator.merge(total, stacks.at(stack, size - 1));
            }
            add(pivot + size, total);
        }
        return stacks.at(stack, rows - 1);
    }

    private void truncate(long stack, long size) {
        while (stacks.size(stack) > size) {
            aggregator.release(stacks.at(stack, stacks.size(stack) - 1));
            stacks.removeLast(stack);
        }
    }

    private void clear(long stack) {
        for (int i = 0; aggregator.ownsBlocks() && i < stacks.size(stack); i++) {
            aggregator.release(stacks.at(stack, i));
        }
        stacks.clear(stack);
    }

    private long notes() {
        return store.getLong(log.key() + offset);
    }
}
