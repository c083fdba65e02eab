package io.millrace.operators.internal.aggregate;

import io.millrace.operators.Reducer;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import java.util.ArrayList;
import java.util.List;

/** Runs a {@link Reducer} over a window's rows when it fires, since two accumulators can't be merged. */
public final class DeferredReduce extends RowList {
    private final Reducer reducer;
    private final FlatRow previous;
    private final FlatRow next;
    private final List<Refusal> refusals = new ArrayList<>();
    private boolean isEmpty;

    private record Refusal(FlatRow row, Exception cause) {}

    DeferredReduce(Computation.Site site, Schema schema, Reducer reducer) {
        super(site);
        this.reducer = site.context().callable(Reducer.class, reducer);
        this.previous = site.context().newRow(schema);
        this.next = site.context().newRow(schema);
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        int size = sort(address, false);
        refusals.clear();
        next.reset();
        isEmpty = true;
        for (int i = 0; i < size; i++) {
            previous.load(next);
            try {
                reducer.reduce(isEmpty ? null : previous, row(i), next);
                isEmpty = false;
            } catch (Exception cause) {
                next.load(previous);
                refusals.add(new Refusal(row(i).copy(), cause));
            }
        }
        UserState.copyOut(next, out, target);
    }

    /** Reports the rows that the reducer refused for the last result, and returns whether it accepted any. */
    public boolean reportRefusals(OperatorContext context) {
        for (int i = 0; i < refusals.size(); i++) {
            context.reject(refusals.get(i).row, refusals.get(i).cause);
        }
        return !isEmpty;
    }
}
