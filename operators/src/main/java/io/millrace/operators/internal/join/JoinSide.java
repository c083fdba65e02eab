package io.millrace.operators.internal.join;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.function.UnaryOperator;

/**
 * Reads one side's keys, and keeps its rows off the heap. Both sides' keys fit one map.
 *
 * <pre>
 * stored row   | the join's own header | length: 8 | row |
 * </pre>
 */
final class JoinSide {
    final KeySelector keying;
    final KeyCodec keys;

    private final StateStore store;
    private final int headerBytes;
    private final Column[] keyColumns;
    private final FlatRow view;

    JoinSide(OperatorContext context, KeySelector side, int headerBytes) {
        this.store = context.store();
        this.headerBytes = headerBytes;
        this.keying = side;
        this.keys = KeyCodec.of(side.columns());
        this.keyColumns = side.columns().toArray(Column[]::new);
        this.view = FlatRow.view(context.stored(side.schema()));
    }

    /** A key with a NULL in it matches nothing. */
    boolean canMatch(FlatRow row) {
        for (Column column : keyColumns) {
            if (!row.has(column)) {
                return false;
            }
        }
        return true;
    }

    /** The address of the value for the row's key, or NONE. */
    long find(OffHeapMap map, FlatRow row) {
        return canMatch(row) ? keys.find(map, row) : StateStore.NONE;
    }

    /** A new block that holds the row, with a zeroed header. */
    long keep(FlatRow row) {
        long block = store.allocate(headerBytes + Long.BYTES + row.length());
        store.putLong(block + headerBytes, row.length());
        RowCells.write(store, block + headerBytes + Long.BYTES, row);
        return block;
    }

    /** The block's row, valid until the next call or until the block is freed. */
    FlatRow row(long block) {
        return row(block, view);
    }

    /** The block's row in a view of its own, for the logical form. */
    FlatRow viewOf(long block) {
        return row(block, FlatRow.view(view.schema()));
    }

    /** Converts rows that were stored under an earlier schema to this side's. */
    UnaryOperator<FlatRow> widener() {
        return RowWidener.to(view.schema());
    }

    /** The codec of a timeline's holder. It adds each block's row to the struct of that block's header. */
    StateCodec timeline(Timeline timeline, StateStruct header) {
        UnaryOperator<FlatRow> widener = widener();
        return StateCodecs.chain(
                timeline.chain(),
                values -> keep(widener.apply(values.row("row"))),
                header.readOnly("row", this::viewOf));
    }

    private FlatRow row(long block, FlatRow into) {
        return RowCells.read(store, block + headerBytes + Long.BYTES, (int) store.getLong(block + headerBytes), into);
    }
}
