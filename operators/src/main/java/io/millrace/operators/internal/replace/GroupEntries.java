package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import org.jspecify.annotations.Nullable;

/**
 * The rows that count in a group, each a leaf of that group's {@link TotalsTree}. Those that one running result gave form a chain. The
 * store's thread owns it.
 *
 * <pre>
 * entry   | 0 | number | its group's body | next in the chain | time | aggregates | whether it is plain | arguments | row |
 * </pre>
 *
 * Only a step that computes its arguments keeps the row beside them. A plain entry is one that nothing will replace.
 */
final class GroupEntries {
    private static final int BODY = TotalsTree.OWN;
    private static final int NEXT = BODY + 8;
    private static final int TIME = NEXT + 8;

    private final StateStore store;
    private final Aggregator merged;
    private final int plainOffset;
    private final Cell arguments;
    private final @Nullable Cell row;
    private final int sizeBytes;

    /** One stored row of an entry. It is read into a copy, which no write to the store can move. */
    private record Cell(RowCells cells, int offset, FlatRow view, FlatRow copy) {
        static Cell of(OperatorContext context, Schema schema, int offset) {
            Schema stored = context.stored(schema);
            return new Cell(RowCells.of(context.store(), stored), offset, FlatRow.view(stored), context.newRow(stored));
        }

        int end() {
            return offset + cells.cellBytes();
        }

        FlatRow read(long entry) {
            copy.load(cells.read(entry + offset, view));
            return copy;
        }

        void addTo(StateStruct struct, String name) {
            struct.field(name, offset, StateCodecs.row(cells, view.schema()));
        }
    }

    /** {@code rows} is null where the input rows hold the arguments as they are. */
    GroupEntries(OperatorContext context, TotalsTree tree, Schema ofArguments, @Nullable Schema rows) {
        this.store = context.store();
        this.merged = tree.aggregator();
        this.plainOffset = TotalsTree.STATE + tree.stateBytes();
        this.arguments = Cell.of(context, ofArguments, plainOffset + Long.BYTES);
        this.row = rows == null ? null : Cell.of(context, rows, arguments.end());
        this.sizeBytes = (row == null ? arguments : row).end();
    }

    long allocate() {
        return store.allocate(sizeBytes);
    }

    /** Makes an entry that is in no group yet, or throws and makes none. */
    long of(FlatRow given, FlatRow values, long timeNs, boolean isPlain) {
        merged.prepare(values);
        long entry = allocate();
        try {
            merged.add(values, timeNs, entry + TotalsTree.STATE);
        } catch (RuntimeException refusal) {
            free(entry);
            throw refusal;
        }
        store.putLong(entry + TIME, timeNs);
        store.putLong(entry + plainOffset, isPlain ? 1 : 0);
        arguments.cells.put(entry + arguments.offset, values);
        if (row != null) {
            row.cells.put(entry + row.offset, given);
        }
        return entry;
    }

    /** The entry's arguments, valid until the next call of this or of {@link #row}. */
    FlatRow arguments(long entry) {
        return arguments.read(entry);
    }

    /** The entry's input row, valid until the next call of this or of {@link #arguments}. */
    FlatRow row(long entry) {
        return (row == null ? arguments : row).read(entry);
    }

    long timeNs(long entry) {
        return store.getLong(entry + TIME);
    }

    boolean isPlain(long entry) {
        return entry != NONE && store.getLong(entry + plainOffset) != 0;
    }

    /** The body that it is in or has just left; NONE if that has expired. */
    long body(long entry) {
        return store.getLong(entry + BODY);
    }

    void setBody(long entry, long body) {
        store.putLong(entry + BODY, body);
    }

    long next(long entry) {
        return store.getLong(entry + NEXT);
    }

    /** The holder of the entry that follows it. */
    long link(long entry) {
        return entry + NEXT;
    }

    void free(long entry) {
        merged.release(entry + TotalsTree.STATE);
        arguments.cells.release(entry + arguments.offset);
        if (row != null) {
            row.cells.release(entry + row.offset);
        }
        store.free(entry);
    }

    void freeChain(long first) {
        for (long entry = first; entry != NONE; ) {
            long following = next(entry);
            free(entry);
            entry = following;
        }
    }

    StateStruct struct() {
        StateStruct struct = new StateStruct(store)
                .word("number", TotalsTree.NUMBER)
                .word("time", TIME)
                .word("plain", plainOffset)
                .field("aggregates", TotalsTree.STATE, merged.struct());
        arguments.addTo(struct, "arguments");
        if (row != null) {
            row.addTo(struct, "row");
        }
        return struct;
    }
}
