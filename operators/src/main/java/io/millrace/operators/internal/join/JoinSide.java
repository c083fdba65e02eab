package io.millrace.operators.internal.join;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.operators.internal.key.Keying;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;

/**
 * Reads one side's keys, and keeps its rows off the heap. Both sides' keys fit one map.
 *
 * <pre>
 * stored row   | the join's own header | length: 8 | row |
 * </pre>
 */
final class JoinSide {
    final KeyCodec keys;

    private final StateStore store;
    private final int headerBytes;
    private final Column[] keyColumns;
    private final FlatRow view;

    JoinSide(OperatorContext context, Keying side, int headerBytes) {
        this.store = context.store();
        this.headerBytes = headerBytes;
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
        return RowCells.read(store, block + headerBytes + Long.BYTES, (int) store.getLong(block + headerBytes), view);
    }

    /** A row that the same side keeps in another store, valid until the next call. */
    FlatRow rowOf(JoinSide old, long block, KeyShare share) {
        return share.widen(old.row(block), view.schema());
    }
}
