package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.aggregate.AggregatingStep;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.map.KeyTable;
import java.util.List;
import org.agrona.BitUtil;

/** A compiled step that keeps windows' groups under their keys, and emits their results. */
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

    /**
     * The layout of a value whose aggregates lie at this offset, near its start. A slot of nearly two cache lines is padded to two, so that a row
     * finds its key and those aggregates in one.
     */
    static GroupLayout layoutOf(Grouping grouping, Aggregator aggregator, int offset, int valueBytes) {
        int slotBytes = KeyTable.valueOffset(
                        KeyLayout.of(grouping.keyColumns(), valueBytes).words())
                + valueBytes;
        int missingBytes = 2 * BitUtil.CACHE_LINE_LENGTH - slotBytes;
        int paddingBytes = missingBytes > 0 && missingBytes < BitUtil.CACHE_LINE_LENGTH / 2 ? missingBytes : 0;
        return GroupLayout.of(
                grouping,
                aggregator,
                grouping.output(),
                offset,
                valueBytes + paddingBytes - offset - aggregator.sizeBytes());
    }

    public abstract Bounds bounds();

    /** The result of a group that lies in its key's value. */
    @PerStep
    FlatRow resultOf(KeyTable table, long value, long address, long startNs, long endNs) {
        return resultOf(table, value, value + groups().offset(), address + groups().offset(), startNs, endNs);
    }

    /**
     * The result of the aggregates that lie at {@code state} in {@link Memory}, and at {@code address} in the store. It is valid until the next call.
     * Throws {@link BadRowException} if it can't be written.
     */
    @PerStep
    FlatRow resultOf(KeyTable table, long value, long state, long address, long startNs, long endNs) {
        FlatRow row = resultRow;
        row.reset(groups().outputWords());
        row.putSlot(bounds().start(), startNs);
        row.putSlot(bounds().end(), endNs);
        writeKey(table, value, row);
        write(aggregator, state, address, row);
        return row;
    }

    /** Emits a group that lies in its key's value. */
    @PerStep
    void emit(KeyTable table, long value, long address, long startNs, long endNs) {
        emit(table, value, value + groups().offset(), address + groups().offset(), startNs, endNs);
    }

    /** Emits the result of some aggregates, or reports it as bad. */
    @PerStep
    void emit(KeyTable table, long value, long state, long address, long startNs, long endNs) {
        RowBuffer applied = null;
        try {
            if (groups().aggregates().ownsBlocks()) {
                applied = result.apply(address, startNs, endNs);
            }
            if (applied == null) {
                resultOf(table, value, state, address, startNs, endNs);
            }
        } catch (BadRowException unwritable) {
            reject(table, value, startNs, endNs, unwritable);
            return;
        }
        if (applied != null) {
            applied.sendTo(edge);
        } else if (!groups().aggregates().ownsBlocks() || result.reportRefusals()) {
            passed.increment();
            next.onRow(resultRow, endNs - 1);
        }
    }

    /** Does {@link Operator#passOn} from the step's own class. */
    @PerStep
    void passOn(long watermarkNs, long silenceNs, boolean holdsResults) {
        if (passesWatermarks) {
            boolean hides = silenceNs != 0 && holdsResults;
            next.onWatermark(
                    hides ? Operator.reachedNs(NO_TIME, watermarkNs, silenceNs) : watermarkNs, hides ? 0 : silenceNs);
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
