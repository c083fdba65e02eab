package io.millrace.engine.internal.flow;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.List;

/** Where a step's bad and late rows go. It belongs to the thread of the step's stage. */
public final class Reports {
    private final StepCounters step;
    private final Trace trace;
    private final BadRows badRows;
    private final List<Operator> lateRows;
    private final Operator listeners;

    Reports(StepCounters step, Trace trace, BadRows badRows, List<Operator> lateRows, Operator listeners) {
        this.step = step;
        this.trace = trace;
        this.badRows = badRows;
        this.lateRows = lateRows;
        this.listeners = listeners;
    }

    /** Whether {@link #reject} would throw. Any thread may ask. */
    public boolean isFatal(Throwable cause) {
        return badRows.isFatal(cause);
    }

    public void reject(FlatRow row, Throwable cause) {
        badRows.reject(step, row, cause);
        listeners.onRow(row, Operator.NO_TIME);
    }

    /** {@code input} is 1 for a join's right stream, and else 0. */
    public void late(int input, FlatRow row, long timeNs) {
        step.late().increment();
        trace.mark(Verdict.LATE);
        lateRows.get(input).onRow(row, timeNs);
    }

    public void revision(int firings) {
        trace.revision(firings);
    }
}
