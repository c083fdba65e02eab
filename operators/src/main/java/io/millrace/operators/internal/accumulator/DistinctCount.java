package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.key.KeyBytes;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.NestedMaps;
import java.util.List;

/** Counts distinct values, which are told apart as keys are. State: the root of a map from each value to its copies. */
public record DistinctCount(StateStore store, Column column, KeyBytes bytes, NestedMaps values) implements ValueMap {
    public DistinctCount(StateStore store, Column column) {
        this(store, column, new KeyBytes(List.of(column)), new NestedMaps(store, Long.BYTES));
    }

    @Override
    public StateStruct struct(StateStore store) {
        NestedKey value = new NestedKey.OfRow(
                Schema.builder().field("value", column.type()).build());
        return new StateStruct(store)
                .field("values", 0, StateCodecs.map(values, "value", value, new StateStruct(store).word("copies", 0)));
    }

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        change(row, address, 1);
        return true;
    }

    @Override
    public void undo(FlatRow row, PageView page, long address) {
        change(row, address, -1);
    }

    @Override
    public boolean merge(PageView page, long address, PageView otherPage, long other) {
        for (long from = values.first(other); from != StateStore.NONE; from = values.next(from)) {
            long copies = findOrInsertCopy(address, from);
            store.putLong(copies, store.getLong(copies) + store.getLong(from));
        }
        return true;
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        out.putSlot(target, values.size(address));
    }

    private void change(FlatRow row, long address, int by) {
        if (row.has(column)) {
            int length = bytes.encode(row);
            long copies = values.findOrInsert(address, bytes.buffer(), 0, length);
            store.putLong(copies, store.getLong(copies) + by);
            if (store.getLong(copies) == 0) {
                values.removeAt(address, copies);
            }
        }
    }
}
