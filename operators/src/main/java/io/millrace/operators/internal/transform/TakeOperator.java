package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.util.List;
import java.util.function.Predicate;

/** Passes on the first rows, and then ends the job's reading. */
public final class TakeOperator implements Operator, Stateful {
    private final OperatorContext context;
    private final long limit;
    private final Operator next;
    private final long takenAddress;

    public TakeOperator(OperatorContext context, long limit, Operator next) {
        this.context = context;
        this.limit = limit;
        this.next = next;
        this.takenAddress = context.store().allocate(Long.BYTES);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        long taken = context.store().getLong(takenAddress);
        if (taken < limit) {
            context.store().putLong(takenAddress, ++taken);
            next.onRow(row, timeNs);
        }
        if (taken == limit) {
            context.endInputs();
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(SavedFields fields) {}

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("taken", context.store().getLong(takenAddress));
    }

    @Override
    public void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        context.store().putLong(takenAddress, sources.get(0).stepValues().number("taken"));
    }
}
