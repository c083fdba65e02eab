package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;

/**
 * Gives a span of time a {@link RangeIndex} while its key's rows come far out of order, since the cache that suits rows in order would
 * cost each such row its distance. The index goes once as many rows as the key kept have come in order, which pays for making it anew.
 *
 * <pre>
 * key     | the cache's bytes | address of the block, or NONE |
 * block   | rows still to come in order | the index's bytes |
 * </pre>
 */
final class IndexedRange extends RangeAggregator {
    // A row that lands behind more rows than this is far out of order. It is about where the index is the quicker.
    private static final int FAR_ROWS_FOR_TOTALS = 256;
    private static final int FAR_ROWS_FOR_BAG = 64;

    private static final int INDEX = Long.BYTES;

    private final RangeAggregator cache;
    private final RangeIndex index;
    private final long spanNs;
    private final int offset;

    /** A far row spoils pivot totals, so the index then answers all rows. A bag takes it in, and goes on answering the near ones. */
    private final boolean replacesCache;

    /** The cache's bytes start at {@code cacheOffset}. */
    IndexedRange(RangeAggregator cache, RangeIndex index, long spanNs, int cacheOffset) {
        super(cache.store, cache.log, cache.aggregator);
        this.cache = cache;
        this.index = index;
        this.spanNs = spanNs;
        this.offset = cacheOffset + cache.keyBytes();
        this.replacesCache = cache instanceof PivotTotals;
    }

    @Override
    int keyBytes() {
        return cache.keyBytes() + Long.BYTES;
    }

    @Override
    void write(long from, long to, FlatRow out) {
        boolean isFar = log.end() - to > (replacesCache ? FAR_ROWS_FOR_TOTALS : FAR_ROWS_FOR_BAG);
        long block = block();
        if (isFar) {
            block = block == StateStore.NONE ? newBlock() : block;
            store.putLong(block, log.size());
        } else if (block != StateStore.NONE) {
            store.putLong(block, store.getLong(block) - 1);
            if (store.getLong(block) == 0 || log.size() <= SHORT_RANGE) {
                freeIndex();
                block = StateStore.NONE;
            }
        }
        if (isFar || (replacesCache && block != StateStore.NONE)) {
            index.write(block + INDEX, Durations.plus(log.timeNs(to - 1), -spanNs), from, to, out);
        } else {
            cache.write(from, to, out);
        }
    }

    @Override
    void onInserted(long position) {
        cache.onInserted(position);
        if (block() != StateStore.NONE) {
            index.onInserted(block() + INDEX, position);
        }
    }

    @Override
    void onRemoving(long position) {
        cache.onRemoving(position);
        if (block() != StateStore.NONE) {
            index.onRemoving(block() + INDEX, position);
        }
    }

    @Override
    void onDropping(long position) {
        cache.onDropping(position);
        if (block() != StateStore.NONE) {
            index.onDropping(block() + INDEX, position);
        }
    }

    /** The index's totals follow from the rows. But they round in their own way, so whether it is in use is saved. */
    @Override
    void declare(StateStruct key) {
        cache.declare(key);
        if (replacesCache) {
            key.optionalField(
                    "index of " + aggregator.calls(),
                    offset,
                    StateCodecs.pointer(
                            store, INDEX + index.sizeBytes(), new StateStruct(store).word("rowsToCome", 0)));
        }
    }

    @Override
    void forget() {
        cache.forget();
        if (block() != StateStore.NONE) {
            freeIndex();
        }
    }

    @Override
    void persist(SavedFields fields) {
        cache.persist(fields);
        index.persist(fields);
    }

    private long newBlock() {
        if (replacesCache) {
            cache.forget();
        }
        long block = store.allocate(INDEX + index.sizeBytes());
        store.putLong(log.key() + offset, block);
        index.begin(block + INDEX);
        return block;
    }

    private void freeIndex() {
        index.free(block() + INDEX);
        store.free(block());
        store.putLong(log.key() + offset, StateStore.NONE);
    }

    private long block() {
        return store.getLong(log.key() + offset);
    }
}
