package io.millrace.operators.internal.keyed;

import io.millrace.operators.MapState;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowPool;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeyBytes;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.map.NestedMaps;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MapState}: the root of a nested map. An entry that a call has changed is marked with its place among the changes.
 *
 * <pre>
 * entry   | blob's holder | 1 + index of its change, or 0 |
 * </pre>
 */
final class MapSlot extends StateSlot implements MapState {
    private static final int CHANGE = Blobs.HOLDER_BYTES;

    private final RowCells cells;
    private final NestedMaps maps;
    private final Column[] keyColumns;
    private final KeyBytes keyBytes;
    private final RowPool keyRows;
    private final LongArrayList changedEntries = new LongArrayList();

    /** The call's pending values, parallel to {@link #changedEntries}; null for a removal. */
    private final List<@Nullable FlatRow> changes = new ArrayList<>();

    /** The entries that are in the map but hold no value, being just inserted or pending removal. */
    private int absent;

    MapSlot(OperatorContext context, StateDescriptor<?> spec, int offset) {
        super(context, spec, offset);
        this.cells = RowCells.blobs(store);
        this.maps = new NestedMaps(store, CHANGE + Long.BYTES);
        this.keyColumns = Column.allOf(spec.keys());
        this.keyBytes = new KeyBytes(List.of(keyColumns));
        this.keyRows = new RowPool(() -> context.newRow(spec.keys()));
    }

    @Override
    public FlatRow newKey() {
        return keyRows.lend().clear();
    }

    @Override
    public int size() {
        return (int) maps.size(root()) - absent;
    }

    @Override
    public @Nullable Row get(Row key) {
        long entry = find(key);
        return entry == StateStore.NONE ? null : valueAt(entry);
    }

    @Override
    public RowWriter edit(Row key) {
        long entry = findOrInsert(key);
        FlatRow old = valueAt(entry);
        if (old != null && changeOf(entry) >= 0) {
            return old;
        }
        FlatRow value = old == null ? writers.lend().clear() : RowPool.copyInto(writers.lend(), old);
        change(entry, value);
        return value;
    }

    @Override
    public void put(Row key, Row value) {
        FlatRow copy = RowPool.copyInto(writers.lend(), value);
        change(findOrInsert(key), copy);
    }

    @Override
    public boolean remove(Row key) {
        long entry = find(key);
        int before = size();
        if (entry != StateStore.NONE) {
            change(entry, null);
        }
        return size() < before;
    }

    @Override
    public void forEach(BiConsumer<Row, Row> action) {
        long entry = maps.first(root());
        for (long left = maps.size(root()); left > 0; left--, entry = maps.next(entry)) {
            FlatRow value = valueAt(entry);
            if (value != null) {
                FlatRow key = newKey();
                keyBytes.decode(store, maps.keyAddress(entry), maps.keyLength(entry), key, keyColumns);
                action.accept(key, value);
            }
        }
    }

    @Override
    public void clear() {
        for (long entry = maps.first(root()); entry != StateStore.NONE; entry = maps.next(entry)) {
            change(entry, null);
        }
    }

    @Override
    int sizeBytes() {
        return NestedMaps.ROOT_BYTES;
    }

    @Override
    void finish(boolean commit) {
        for (int i = 0; i < changes.size(); i++) {
            long entry = changedEntries.getLong(i);
            FlatRow value = changes.get(i);
            store.putLong(entry + CHANGE, 0);
            if (commit && value != null) {
                cells.put(entry, value);
            } else if (commit || !Blobs.isSet(store, entry)) {
                cells.release(entry);
                maps.removeAt(root(), entry);
            }
        }
        changedEntries.clear();
        changes.clear();
        keyRows.takeAllBack();
        returnRows();
        absent = 0;
    }

    @Override
    void tell(StateWrites writes) {
        for (int i = 0; i < changes.size(); i++) {
            long entry = changedEntries.getLong(i);
            FlatRow key = newKey();
            keyBytes.decode(store, maps.keyAddress(entry), maps.keyLength(entry), key, keyColumns);
            writes.add(key);
            writes.add(changes.get(i));
        }
    }

    @Override
    boolean isEmpty() {
        return maps.size(root()) == 0;
    }

    @Override
    StateStruct struct() {
        return new StateStruct(store)
                .field(
                        "map",
                        0,
                        StateCodecs.map(
                                maps,
                                "key",
                                new NestedKey.OfRow(spec.keys()),
                                new StateStruct(store).field("row", 0, StateCodecs.row(cells, stored))));
    }

    @Override
    void persist(SavedFields fields) {
        maps.persist(fields);
    }

    private long find(Row key) {
        int length = keyBytes.encode(RowPool.checked(key, spec.keys()));
        return maps.find(root(), keyBytes.buffer(), 0, length);
    }

    /** The caller must {@link #change} an entry that this inserts. */
    private long findOrInsert(Row key) {
        int length = keyBytes.encode(RowPool.checked(key, spec.keys()));
        long before = maps.size(root());
        long entry = maps.findOrInsert(root(), keyBytes.buffer(), 0, length);
        absent += (int) (maps.size(root()) - before);
        return entry;
    }

    private @Nullable FlatRow valueAt(long entry) {
        if (changeOf(entry) >= 0) {
            return changes.get(changeOf(entry));
        }
        return Blobs.isSet(store, entry) ? cells.read(entry, views.lend()) : null;
    }

    private void change(long entry, @Nullable FlatRow value) {
        boolean had = changeOf(entry) >= 0 ? changes.get(changeOf(entry)) != null : Blobs.isSet(store, entry);
        absent += (had ? 1 : 0) - (value != null ? 1 : 0);
        if (changeOf(entry) >= 0) {
            changes.set(changeOf(entry), value);
        } else {
            changedEntries.addLong(entry);
            changes.add(value);
            store.putLong(entry + CHANGE, changes.size());
        }
    }

    private int changeOf(long entry) {
        return (int) store.getLong(entry + CHANGE) - 1;
    }
}
