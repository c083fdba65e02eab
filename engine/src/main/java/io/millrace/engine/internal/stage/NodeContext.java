package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.OperatorContext.ChangeLimits;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.transaction.Decider;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.RuleHits;
import io.millrace.operators.internal.transaction.TimerScope;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/** What an operator that sees all its keys gets from its stage. */
record NodeContext(
        StateStore store,
        StepCompiler compiler,
        int maxRowBytes,
        RejectedRows rejectedRows,
        EntryContext entryContext,
        Runnable onEnding,
        MutableLong lastRowNumber,
        List<Schema> storedSchemas,
        @Nullable Operator changes,
        Supplier<ChangeLimits> limits,
        @Nullable Outcome outcome,
        List<Outcome> guarded,
        Decider decider,
        RuleHits ruleHits,
        @Nullable TimerScope timerScope,
        boolean answersChecks,
        Runnable onBadRow,
        UnaryOperator<Throwable> causes,
        Runnable onLateRow,
        Predicate<Object> isChecked,
        Function<String, @Nullable StateWrites> writes)
        implements OperatorContext {
    @Override
    public <T> T callable(Class<T> type, T function) {
        return isChecked.test(function) ? RowLoans.around(type, function) : function;
    }

    @Override
    public @Nullable StateWrites writesOf(String part) {
        return writes.apply(part);
    }

    @Override
    public ChangeLimits changeLimits() {
        return limits.get();
    }

    @Override
    public FlatRow newRow(Schema schema) {
        return FlatRow.allocate(schema, maxRowBytes);
    }

    @Override
    public void reject(FlatRow row, Throwable cause) {
        onBadRow.run();
        rejectedRows.reject(row, causes.apply(cause));
    }

    @Override
    public void rejectApart(FlatRow row, Throwable cause) {
        rejectedRows.reject(row, cause);
    }

    @Override
    public void late(FlatRow row, long timeNs) {
        onLateRow.run();
        rejectedRows.late(0, row, timeNs);
    }

    @Override
    public void lateOnRight(FlatRow row, long timeNs) {
        rejectedRows.late(1, row, timeNs);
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
        return entryContext.timing() == EntryContext.EARLY;
    }

    @Override
    public boolean isPrompt() {
        return entryContext.timing() == EntryContext.PROMPT;
    }

    @Override
    public boolean isAwaited() {
        return entryContext.timing() == EntryContext.AWAITED;
    }

    @Override
    public boolean isTied() {
        return entryContext.timing() == EntryContext.TIED;
    }

    @Override
    public void tied(boolean isTied) {
        entryContext.timing(isTied ? EntryContext.TIED : EntryContext.MAY_WAIT);
    }

    @Override
    public boolean isOfFile() {
        return entryContext.isOfFile();
    }

    @Override
    public boolean mustNotBeLate() {
        return entryContext.mustNotBeLate();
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
        entryContext.revision(firings);
    }
}
