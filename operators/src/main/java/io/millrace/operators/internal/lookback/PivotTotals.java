package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Deques;

/**
 * Computes aggregates of bounded size with two merges, like the two-stacks algorithm. It never subtracts, so an expired
 * value leaves no rounding error or NaN behind.
 *
 * <p>A key has a pivot inside its range, and two stacks of totals that grow outwards from it: of the rows from a position up to the pivot, and from the pivot up
 * to a position. A range that leaves the pivot gets a new one in its middle. A row that lands among others invalidates only the totals that span it.
 *
 * <pre>
 * key     | address of the cache, or NONE while the range is short |
 * cache | pivot | stack before it | stack after it |
 * </pre>
 */
final class PivotTotals extends RangeAggregator {

    private static final int BEFORE = 8;
    private static final int AFTER = BEFORE + Deques.ROOT_BYTES;
    private static final int CACHE_BYTES = AFTER + Deques.ROOT_BYTES;

    private final int offset;
    private final Deques stacks;

    /**
     * The rows from one total to the next. Where a total keeps n rows, one is made for every n-th, which bounds the
     * memory.
     */
    private final int stride;

    PivotTotals(StateStore store, RowLog log, Aggregator aggregator, int offset, int stride) {
        super(store, log, aggregator);
        this.stride = stride;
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
        long cache = cache();
        if (cache == StateStore.NONE || store.getLong(cache) <= from || store.getLong(cache) >= to) {
            forget();
            cache = newCache(from + (to - from) / 2);
        }
        long pivot = store.getLong(cache);
        try {
            int before = (int) (pivot - from) / stride;
            int after = (int) (to - pivot) / stride;
            addAll(from, pivot - (long) before * stride, scratch);
            mergeTotal(cache + BEFORE, pivot, before, false);
            mergeTotal(cache + AFTER, pivot, after, true);
            addAll(pivot + (long) after * stride, to, scratch);
            aggregator.write(scratch, out);
        } finally {
            aggregator.clear(scratch);
        }
    }

    @Override
    void onInserted(long position) {
        shift(position, 1);
    }

    @Override
    void onRemoving(long position) {
        shift(position, -1);
    }

    @Override
    void forget() {
        long cache = cache();
        if (cache != StateStore.NONE) {
            clear(cache + BEFORE);
            clear(cache + AFTER);
            store.free(cache);
            store.putLong(log.key() + offset, StateStore.NONE);
        }
    }

    /** The totals are saved with the state, since recomputing them could round differently. */
    @Override
    void declare(StateStruct key) {
        StateCodec stack = StateCodecs.deque(stacks, aggregator.struct());
        StateStruct cache = new StateStruct(store)
                .word("pivot", 0)
                .field("before", BEFORE, stack)
                .field("after", AFTER, stack);
        key.optionalField("totals of " + aggregator.calls(), offset, StateCodecs.pointer(store, CACHE_BYTES, cache));
    }

    private long newCache(long pivot) {
        long cache = store.allocate(CACHE_BYTES);
        store.putLong(log.key() + offset, cache);
        store.putLong(cache, pivot);
        return cache;
    }

    /** Drops the totals that inserting or removing a row at this position invalidates. */
    private void shift(long position, int rows) {
        long cache = cache();
        if (cache == StateStore.NONE) {
            return;
        }
        long pivot = store.getLong(cache);
        if (position >= pivot) {
            truncate(cache + AFTER, (position - pivot) / stride);
        } else {
            truncate(cache + BEFORE, (Math.min(pivot, pivot + rows) - position) / stride);
            store.putLong(cache, pivot + rows);
        }
    }

    /** Adds to the scratch state the total of so many strides on one side of the pivot. */
    private void mergeTotal(long stack, long pivot, int strides, boolean after) {
        for (int size = stacks.size(stack); size < strides; size++) {
            long total = stacks.addLast(stack);
            long from = after ? pivot + (long) size * stride : pivot - (size + 1L) * stride;
            try {
                if (after && size > 0) {
                    aggregator.merge(total, stacks.at(stack, size - 1));
                }
                addAll(from, from + stride, total);
                if (!after && size > 0) {
                    aggregator.merge(total, stacks.at(stack, size - 1));
                }
            } catch (RuntimeException refused) {
                truncate(stack, size);
                throw refused;
            }
        }
        if (strides > 0) {
            aggregator.merge(scratch, stacks.at(stack, strides - 1));
        }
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

    private long cache() {
        return store.getLong(log.key() + offset);
    }
}
