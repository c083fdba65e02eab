package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The latest time that a {@link ReorderBuffer} has emitted for each key of the steps after it. A row behind the
 * watermark makes their results wrong only if it is behind its own key too, so a file may be sorted by key and then by
 * time. Keys are kept as 64-bit hashes, so that the pages still fit when those steps change. The store's thread owns
 * it.
 *
 * <pre>
 * key   | its latest time | expiry |
 * </pre>
 */
final class LastTimes implements Persistent {
    private static final Schema HASH =
            Schema.builder().field("hash", FieldType.BIGINT).build();
    private static final KeySelector BY_HASH = new KeySelector(HASH, List.of("hash"));
    private static final Column HASH_COLUMN = BY_HASH.columns().get(0);

    private final StateStore store;
    private final List<ToLongFunction<FlatRow>> hashers;
    private final FlatRow hash;
    private final KeyCodec codec = KeyCodec.of(BY_HASH.columns());
    private final OffHeapMap map;
    private final StateTtl expiry;

    LastTimes(OperatorContext context, List<KeySelector> keyings, long ttlNs) {
        this.store = context.store();
        this.hashers = keyings.stream().map(KeySelector::hasher).toList();
        this.hash = FlatRow.allocate(HASH, FlatRow.MAX_BYTES);
        this.map = codec.newMap(store, Long.BYTES + StateTtl.bytesFor(0));
        this.expiry = new StateTtl(context, map, 0, Long.BYTES, ttlNs, key -> true);
    }

    boolean hasLater(FlatRow row, long timeNs) {
        for (int i = 0; i < hashers.size(); i++) {
            long key = hash(i, row) ? codec.find(map, hash) : StateStore.NONE;
            if (key != StateStore.NONE && store.getLong(key) > timeNs) {
                return true;
            }
        }
        return false;
    }

    void note(FlatRow row, long timeNs) {
        for (int i = 0; i < hashers.size(); i++) {
            if (hash(i, row)) {
                long key = codec.findOrInsert(map, hash);
                store.putLong(key, timeNs);
                expiry.use(key, timeNs);
            }
        }
    }

    void onWatermark(long watermarkNs, long silenceNs) {
        expiry.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(SavedFields fields) {
        map.persist(fields);
        expiry.persist(fields);
    }

    StateValues values() {
        return expiry.stepValues()
                .withLazy(
                        "keys",
                        () -> keyedValues()
                                .entries()
                                .map(entry -> entry.values().with("key", entry.key()))
                                .toList());
    }

    void load(StateValues values) {
        expiry.loadStep(values);
        KeyedValues own = keyedValues();
        values.list("keys").forEach(key -> own.load(key.row("key"), key));
    }

    /**
     * Returns false for a row whose key can't be computed. The step that has this key hits the same error, and reports
     * it.
     */
    private boolean hash(int keying, FlatRow row) {
        try {
            hash.clear().putDecimal(HASH_COLUMN, 0, hashers.get(keying).applyAsLong(row));
            return true;
        } catch (RuntimeException bad) {
            return false;
        }
    }

    private KeyedValues keyedValues() {
        return new KeyedValues(BY_HASH, KeyAccess.of(codec, map), expiry.addTo(new StateStruct(store).word("time", 0)));
    }
}
