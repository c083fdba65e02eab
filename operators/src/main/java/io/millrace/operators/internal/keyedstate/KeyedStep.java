package io.millrace.operators.internal.keyedstate;

import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;

/**
 * A compiled step whose state lies in a {@link KeyTable}. {@link KeyLayout} generates its key lookups as straight-line
 * code. A lookup returns a {@link Memory} pointer, which is valid until the table next gains or loses a key.
 */
public abstract class KeyedStep extends CompiledStep {
    protected final StateStore store;

    protected KeyedStep(OperatorContext context, Edge next) {
        super(context, next);
        this.store = context.store();
    }

    /** Writes {@link #find} and {@link #findOrInsert}. */
    protected static void implementLookUps(Subclass subclass, KeyLayout keys) {
        keys.implementFind(subclass, "find");
        keys.implementFindOrInsert(subclass, "findOrInsert");
    }

    /** Where to read the value of the row's key; 0 if it has none. */
    public abstract long find(KeyTable table, FlatRow row);

    /** Where to write the value of the row's key; a new value is zeroed. */
    public abstract long findOrInsert(KeyTable table, FlatRow row);

    /**
     * The fast path of {@link #findOrInsert}: finds a short key that is present, or returns 0. It exists only in a step
     * that has called {@link KeyLayout#implementHit}. On a miss, that step calls a separate method and returns, since
     * after a call the JIT reloads all that it had in registers.
     */
    public abstract long hit(KeyTable table, FlatRow row);

    /** Adapts one of the step's tables for the logical form. */
    protected final KeyAccess access(KeyLayout keys, KeyTable table) {
        return KeyAccess.of(keys, table, row -> find(table, row), row -> findOrInsert(table, row));
    }
}
