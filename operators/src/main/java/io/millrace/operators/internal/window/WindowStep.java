package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.aggregate.AggregatingStep;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.map.KeyTable;
import java.util.List;

/** A compiled step that keeps one window's group in each value, and emits its result. */
abstract class WindowStep extends AggregatingStep {
    final WindowResult result;
    final FlatRow resultRow;
    final Edge edge;

    /** The columns of a result's bounds. */
    record Bounds(Column start, Column end) {
        static void writeMethods(Subclass subclass, GroupLayout groups) {
            Column[] columns = Column.allOf(groups.output());
            int keyCount = groups.keys().columns().size();
            Bounds bounds = new Bounds(columns[keyCount], columns[keyCount + 1]);
            groups.writeMethods(subclass);
            subclass.implement("bounds", code -> code.result(code.constant(bounds, Bounds.class)));
        }
    }

    WindowStep(OperatorContext context, Grouping grouping, Aggregator aggregator, Edge next) {
        super(context, grouping, aggregator, next);
        this.result = new WindowResult(context, grouping, aggregator);
        this.resultRow = result.row;
        this.edge = next;
    }

    public abstract Bounds bounds();

    /** A group's result, valid until the next call. Throws {@link BadRowException} if it can't be written. */
    @PerStep
    FlatRow resultOf(KeyTable table, long value, long address, long startNs, long endNs) {
        FlatRow row = resultRow;
        row.reset(groups().outputWords());
        row.putSlot(bounds().start(), startNs);
        row.putSlot(bounds().end(), endNs);
        writeKey(table, value, row);
        write(aggregator, value + groups().offset(), address + groups().offset(), row);
        return row;
    }

    /** Emits a group's result, or reports it as bad. */
    @PerStep
    void emit(KeyTable table, long value, long address, long startNs, long endNs) {
        RowBuffer applied = null;
        try {
            if (groups().aggregates().ownsBlocks()) {
                applied = result.apply(address + groups().offset(), startNs, endNs);
            }
            if (applied == null) {
                resultOf(table, value, address, startNs, endNs);
            }
        } catch (BadRowException unwritable) {
            reject(table, value, startNs, endNs, unwritable);
            return;
        }
        if (applied != null) {
            applied.sendTo(edge);
        } else {
            passed.increment();
            next.onRow(resultRow, endNs - 1);
        }
    }

    final void reject(KeyTable table, long value, long startNs, long endNs, BadRowException problem) {
        result.reject(out -> writeKey(table, value, out), startNs, endNs, problem);
    }

    /** A copy of a group's current result, for the logical form. */
    final List<FlatRow> currentResult(KeyTable table, long address, long startNs, long endNs) {
        return List.of(
                resultOf(table, pointerTo(address), address, startNs, endNs).copy());
    }
}
