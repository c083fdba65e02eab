package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** What an operator that sees all its keys gets from its stage. */
record NodeContext(
        StateStore store,
        StepCompiler compiler,
        int maxRowBytes,
        Reports reports,
        Trace trace,
        Runnable onEnding,
        MutableLong lastRowNumber,
        List<Schema> storedSchemas,
        @Nullable Operator changes)
        implements OperatorContext {
    @Override
    public FlatRow newRow(Schema schema) {
        return FlatRow.allocate(schema, maxRowBytes);
    }

    @Override
    public void reject(FlatRow row, Throwable cause) {
        reports.reject(row, cause);
    }

    @Override
    public void late(FlatRow row, long timeNs) {
        reports.late(0, row, timeNs);
    }

    @Override
    public void lateOnRight(FlatRow row, long timeNs) {
        reports.late(1, row, timeNs);
    }

    @Override
    public void endInputs() {
        onEnding.run();
    }

    @Override
    public long rowNumber() {
        return lastRowNumber.incrementAndGet();
    }

    @Override
    public boolean isEarly() {
        return trace.timing() == Trace.EARLY;
    }

    @Override
    public boolean isPrompt() {
        return trace.timing() == Trace.PROMPT;
    }

    @Override
    public boolean isAwaited() {
        return trace.timing() == Trace.AWAITED;
    }

    @Override
    public boolean isOfFile() {
        return trace.isOfFile();
    }

    @Override
    public boolean mustNotBeLate() {
        return trace.mustNotBeLate();
    }

    @Override
    public boolean isPartition() {
        return false;
    }

    @Override
    public void firing(long timeNs, long round, long rowNumber) {}

    @Override
    public Schema stored(Schema schema) {
        storedSchemas.add(schema);
        return schema;
    }

    @Override
    public void revision(int firings) {
        trace.revision(firings);
    }
}
