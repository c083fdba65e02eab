package io.millrace.engine.internal.stage;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.UnreadFields;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.operators.internal.Operator;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Where a step's bad and late rows go. It belongs to the thread of the step's stage. */
public final class RejectedRows {
    private final StepCounters step;
    private final Function<FlatRow, String> texts;
    private final EntryContext entryContext;
    private final BadRowHandler badRows;
    private final List<Operator> lateRows;
    private final Operator listeners;
    private final Predicate<FlatRow> isExcused;

    RejectedRows(
            Node node,
            StepCounters step,
            EntryContext entryContext,
            BadRowHandler badRows,
            List<Operator> lateRows,
            Operator listeners,
            Predicate<FlatRow> isExcused) {
        this.step = step;
        this.texts = row -> UnreadFields.textOf(row, node);
        this.entryContext = entryContext;
        this.badRows = badRows;
        this.lateRows = lateRows;
        this.listeners = listeners;
        this.isExcused = isExcused;
    }

    /** Whether {@link #reject} would throw. Any thread may ask. */
    public boolean isFatal(Throwable cause) {
        return badRows.isFatal(cause);
    }

    public void reject(FlatRow row, Throwable cause) {
        if (cause instanceof BadRowException && isExcused.test(row)) {
            return;
        }
        badRows.reject(step, row, texts, cause);
        listeners.onRow(row, Operator.NO_TIME);
    }

    /** {@code input} is 1 for a join's right stream, and else 0. */
    public void late(int input, FlatRow row, long timeNs) {
        if (entryContext.mustNotBeLate()) {
            reject(row, tooFarBehind(timeNs));
            return;
        }
        step.late().increment();
        entryContext.mark(Verdict.LATE);
        badRows.observer().onLate(step.name(), row, timeNs);
        lateRows.get(input).onRow(row, timeNs);
    }

    public void revision(int firings) {
        entryContext.revision(firings);
    }

    private static BadRowException tooFarBehind(long timeNs) {
        return new BadRowException("its time, " + Instant.ofEpochSecond(0, timeNs)
                + ", is further out of order than the file's earlier rows were, so it came too late to count: sort the file by time,"
                + " or allow for its disorder, such as with MAXOUTOFORDERNESS='1h' (EventTime.outOfOrderBy)");
    }
}
