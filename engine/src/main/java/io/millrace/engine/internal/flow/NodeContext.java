package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;

/** What one operator gets from its stage. */
record NodeContext(
        String name,
        StateStore store,
        int maxRowBytes,
        Trace trace,
        BadRows badRows,
        Operator lateRows,
        Operator lateRightRows)
        implements OperatorContext {
    @Override
    public FlatRow newRow(Schema schema) {
        return FlatRow.allocate(schema, maxRowBytes);
    }

    @Override
    public void reject(FlatRow row, Throwable cause) {
        badRows.reject(name, row, cause);
    }

    @Override
    public void late(FlatRow row, long timeNs) {
        trace.markLate();
        lateRows.onRow(row, timeNs);
    }

    @Override
    public void endInputs() {
        trace.endInputs();
    }

    @Override
    public void lateOnRight(FlatRow row, long timeNs) {
        trace.markLate();
        lateRightRows.onRow(row, timeNs);
    }
}
