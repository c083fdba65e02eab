package io.millrace.operators.internal.join;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Predicate;

/** Pairs each left row, at once, with its key's row in a table that the right stream keeps up to date. A key's value is that row's cell. */
public abstract class LookupJoinOperator extends KeyedStep implements TwoInputOperator, SingleKeyMap {

    private final JoinDescriptor pairing;
    private final LookupJoinSpec.Updates updates;
    private final RowCombiner combiner;
    private final KeyTable table;
    private final RowCells cells;
    private final Column[] rightKeys;
    private final Column[] rightColumns;
    private final FlatRow view;
    private final FlatRow nulls;
    private final FlatRow merged;
    private final FlatRow out;

    record Shape(KeyLayout left, KeyLayout right, boolean keepsUnmatched) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            implementLookUps(subclass, left);
            right.implementFind(subclass, "findRight");
            right.implementFindOrInsert(subclass, "findOrInsertRight");
        }
    }

    LookupJoinOperator(OperatorContext context, LookupJoinSpec spec, Schema stored, Edge next) {
        super(context, next);
        this.pairing = spec.pairing();
        this.updates = new LookupJoinSpec.Updates(
                context.callable(RowPredicate.class, spec.updates().deletes()),
                spec.updates().keepsLastValues());
        this.combiner = context.callable(RowCombiner.class, pairing.combiners().get());
        this.table = shape().left().newTable(store);
        this.cells = RowCells.of(store, stored);
        this.rightKeys = pairing.right().columns().toArray(Column[]::new);
        this.rightColumns = Column.allOf(pairing.right().schema());
        this.view = FlatRow.view(stored);
        this.nulls = context.newRow(pairing.right().schema());
        this.merged = context.newRow(pairing.right().schema());
        this.out = context.newRow(pairing.output());
    }

    public static Operator of(OperatorContext context, LookupJoinSpec spec, Edge next) {
        JoinDescriptor pairing = spec.pairing();
        // Every join declares both its streams' rows.
        context.stored(pairing.left().schema());
        Schema stored = context.stored(pairing.right().schema());
        int cellBytes = RowCells.of(context.store(), stored).cellBytes();
        Shape shape = new Shape(
                KeyLayout.of(pairing.left().columns(), cellBytes),
                KeyLayout.of(pairing.right().columns(), cellBytes),
                pairing.keepsUnmatched());
        return context.compiler()
                .newInstance(MethodHandles.lookup(), LookupJoinOperator.class, shape, context, spec, stored, next);
    }

    abstract Shape shape();

    abstract long findRight(KeyTable own, FlatRow row);

    abstract long findOrInsertRight(KeyTable own, FlatRow row);

    /** A key with a NULL in it matches nothing, since the table stores no such key. */
    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = find(table, row);
        if (key == 0 && !shape().keepsUnmatched()) {
            return;
        }
        try {
            combiner.combine(row, key == 0 ? nulls : cells.read(table.addressAt(key), view), out.clear());
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        passed.increment();
        next.onRow(out, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return passesWatermarks;
    }

    @Override
    public final Operator right() {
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

    /** Forgets all the rows of the table. */
    public final void clearTable() {
        for (long key = table.first(); key != StateStore.NONE; key = table.next(key)) {
            cells.release(key);
        }
        table.clear();
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE;
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {}

    @Override
    public final KeyedValues keyedValues() {
        return new KeyedValues(
                pairing.left(),
                access(shape().left(), table),
                new StateStruct(store)
                        .field("row", 0, StateCodecs.row(cells, view.schema()))
                        .derived(
                                StateValues.RESULTS,
                                key -> List.of(cells.read(key, view).copy())));
    }

    @PerStep
    void update(FlatRow row) {
        if (updates.deletes().test(row)) {
            long key = findRight(table, row);
            if (key != 0) {
                cells.release(table.addressAt(key));
                table.removeAt(table.addressAt(key));
            }
        } else if (hasWholeKey(row)) {
            long old = updates.keepsLastValues() ? findRight(table, row) : 0;
            FlatRow kept = old == 0 ? row : over(cells.read(table.addressAt(old), view), row);
            cells.put(table.addressAt(findOrInsertRight(table, row)), kept);
        }
    }

    private boolean hasWholeKey(FlatRow row) {
        for (Column column : rightKeys) {
            if (!row.has(column)) {
                return false;
            }
        }
        return true;
    }

    private FlatRow over(FlatRow old, FlatRow update) {
        merged.reset();
        for (Column column : rightColumns) {
            merged.putFrom(column, update.has(column) ? update : old, column);
        }
        return merged;
    }
}
