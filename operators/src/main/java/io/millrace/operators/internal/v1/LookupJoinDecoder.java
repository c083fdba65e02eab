package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.stream.Stream;

/**
 * Reads a lookup join's table.
 *
 * <pre>
 * fields   | map of keys |
 * key      | address of its block |
 * block    | length: 8 | row |
 * </pre>
 */
final class LookupJoinDecoder implements SavedLayout {
    private final StateStore store;
    private final StoredMap keys;
    private final Schema stored;

    LookupJoinDecoder(OperatorContext context, JoinDescriptor pairing) {
        this.store = context.store();
        this.keys = new StoredMap(store, pairing.left(), Long.BYTES);
        // The left schema was recorded too, though no left row was kept.
        context.stored(pairing.left().schema());
        this.stored = context.stored(pairing.right().schema());
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE;
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        return keys.entries(new StateStruct(store).readOnly("row", key -> {
            long block = store.getLong(key);
            return RowCells.read(store, block + Long.BYTES, (int) store.getLong(block), FlatRow.view(stored));
        }));
    }
}
