package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;

/**
 * Computes an aggregate from which any row can be removed exactly, by moving the two ends of the range that one state
 * covers. That state follows from the rows, so the logical form leaves it out.
 *
 * <pre>
 * key   | from | to | aggregates |
 * </pre>
 */
final class MovingBag extends RangeAggregator {
    private static final int TO = 8;
    private static final int STATE = 16;

    private final int offset;

    MovingBag(StateStore store, RowLog log, Aggregator aggregator, int offset) {
        super(store, log, aggregator);
        this.offset = offset;
    }

    @Override
    int keyBytes() {
        return STATE + aggregator.sizeBytes();
    }

    @Override
    void write(long from, long to, FlatRow out) {
        if (from >= to() || to <= from()) {
            aggregator.clear(cache() + STATE);
            cover(from, from);
        }
        addAll(from, from(), cache() + STATE);
        addAll(to(), to, cache() + STATE);
        removeAll(from(), from);
        removeAll(to, to());
        cover(from, to);
        aggregator.write(cache() + STATE, out);
    }

    @Override
    void onInserted(long position) {
        if (position <= from()) {
            cover(from() + 1, to() + 1);
        } else if (position < to()) {
            add(position, cache() + STATE);
            cover(from(), to() + 1);
        }
    }

    @Override
    void onRemoving(long position) {
        if (position < from()) {
            cover(from() - 1, to() - 1);
        } else if (position < to()) {
            removeAll(position, position + 1);
            cover(from(), to() - 1);
        }
    }

    @Override
    void onDropping(long position) {
        if (position > from()) {
            removeAll(from(), Math.min(position, to()));
            cover(position, Math.max(position, to()));
        }
    }

    @Override
    void forget() {
        aggregator.clear(cache() + STATE);
        cover(0, 0);
    }

    private void removeAll(long from, long to) {
        for (long position = from; position < to; position++) {
            remove(position, cache() + STATE);
        }
    }

    private void cover(long from, long to) {
        store.putLong(cache(), from);
        store.putLong(cache() + TO, to);
    }

    private long from() {
        return store.getLong(cache());
    }

    private long to() {
        return store.getLong(cache() + TO);
    }

    private long cache() {
        return log.key() + offset;
    }
}
