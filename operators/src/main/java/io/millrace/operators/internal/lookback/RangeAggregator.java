package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;

/**
 * Computes some aggregates over a range of a {@link RowLog}'s positions, [from, to). This class adds the range up
 * afresh each time. Its subclasses keep a cache in each key's value, so that a range costs only as much as it has
 * moved.
 */
class RangeAggregator {
    /** Adding up this many rows costs less than keeping totals. */
    static final int SHORT_RANGE = 8;

    final StateStore store;
    final RowLog log;
    final Aggregator aggregator;
    final long scratch;

    RangeAggregator(StateStore store, RowLog log, Aggregator aggregator) {
        this.store = store;
        this.log = log;
        this.aggregator = aggregator;
        this.scratch = store.allocate(aggregator.sizeBytes());
    }

    /** The bytes that its cache takes in a key's value. */
    int keyBytes() {
        return 0;
    }

    /** Writes the results for the range that ends with the row just inserted. */
    void write(long from, long to, FlatRow out) {
        writeAfresh(from, to, out);
    }

    /** Called after a row is inserted at this position. */
    void onInserted(long position) {}

    /** Called before the row at this position is removed. */
    void onRemoving(long position) {}

    /** Called before the rows ahead of this position are dropped. */
    void onDropping(long position) {}

    /** Adds its cache, if it keeps one, to the struct of a key's value. */
    void declare(StateStruct key) {}

    /** Frees the key's cache. */
    void forget() {}

    void persist(SavedFields fields) {
        aggregator.persist(fields);
    }

    final void writeAfresh(long from, long to, FlatRow out) {
        try {
            addAll(from, to, scratch);
            aggregator.write(scratch, out);
        } finally {
            aggregator.clear(scratch);
        }
    }

    final void addAll(long from, long to, long state) {
        for (long position = from; position < to; position++) {
            add(position, state);
        }
    }

    /** Only for a bag. */
    final void remove(long position, long state) {
        FlatRow row = log.row(position);
        aggregator.prepare(row);
        aggregator.remove(state, row);
    }

    final void add(long position, long state) {
        FlatRow row = log.row(position);
        aggregator.prepare(row);
        aggregator.add(row, log.timeNs(position), state);
    }
}
