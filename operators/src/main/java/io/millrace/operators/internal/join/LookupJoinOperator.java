package io.millrace.operators.internal.join;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.logical.Codec;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Pairs each left row, at once, with its key's row in a table that the right stream keeps up to date. A key's value is its row's address. */
public final class LookupJoinOperator implements TwoInputOperator, SingleKeyMap {
    /**
     * How the right stream changes the table.
     *
     * @param deletes the rows that remove their key
     * @param keepsLastValues whether a NULL leaves its field as it was
     */
    public record Updates(RowPredicate deletes, boolean keepsLastValues) {}

    private final OperatorContext context;
    private final Updates updates;
    private final Operator next;
    private final StateStore store;
    private final JoinSide left;
    private final JoinSide right;
    private final OffHeapMap table;
    private final Results results;
    private final FlatRow merged;
    private final Column[] columns;

    public LookupJoinOperator(OperatorContext context, Pairing pairing, Updates updates, Operator next) {
        this.context = context;
        this.updates = updates;
        this.next = next;
        this.store = context.store();
        this.left = new JoinSide(context, pairing.left(), 0);
        this.right = new JoinSide(context, pairing.right(), 0);
        this.table = right.keys.newMap(store, Long.BYTES);
        this.results = new Results(context, pairing, next);
        this.merged = context.newRow(pairing.right().schema());
        this.columns = Column.allOf(pairing.right().schema());
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = left.find(table, row);
        results.emit(row, key == StateStore.NONE ? null : right.row(store.getLong(key)), timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public Operator right() {
        return new Operator() {
            @Override
            public void onRow(FlatRow row, long timeNs) {
                try {
                    update(row);
                } catch (Throwable cause) {
                    context.reject(row, cause);
                }
            }

            @Override
            public void onWatermark(long watermarkNs, long silenceNs) {}
        };
    }

    @Override
    public void persist(Fields fields) {
        table.persist(fields);
    }

    @Override
    public Values stepValues() {
        return Values.NONE;
    }

    @Override
    public void loadStep(Values step, Predicate<FlatRow> share) {}

    @Override
    public KeyedValues keyedValues() {
        UnaryOperator<FlatRow> widener = right.widener();
        Codec row = Codec.of(
                key -> right.viewOf(store.getLong(key)),
                (value, key, same) -> store.putLong(key, right.keep(widener.apply((FlatRow) value))));
        return new KeyedValues(
                left.keying,
                KeyAccess.of(left.keys, table),
                new Struct(store)
                        .field("row", 0, row)
                        .derived(
                                Values.RESULTS,
                                key -> List.of(right.row(store.getLong(key)).copy())));
    }

    private void update(FlatRow row) {
        long key = right.find(table, row);
        long old = key == StateStore.NONE ? StateStore.NONE : store.getLong(key);
        if (!updates.deletes().test(row)) {
            if (right.canMatch(row)) {
                long block = right.keep(
                        updates.keepsLastValues() && old != StateStore.NONE ? over(right.row(old), row) : row);
                store.putLong(key == StateStore.NONE ? right.keys.findOrInsert(table, row) : key, block);
            }
        } else if (key != StateStore.NONE) {
            table.removeAt(key);
        }
        if (old != StateStore.NONE) {
            store.free(old);
        }
    }

    private FlatRow over(FlatRow old, FlatRow update) {
        merged.reset();
        for (Column column : columns) {
            merged.putFrom(column, update.has(column) ? update : old, column);
        }
        return merged;
    }
}
