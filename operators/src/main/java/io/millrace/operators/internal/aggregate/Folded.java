package io.millrace.operators.internal.aggregate;

import io.millrace.operators.Reducer;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.agrona.concurrent.UnsafeBuffer;

/** Runs a {@link Reducer} over a window's rows when it fires, since two accumulators can't be merged. */
final class Folded extends RowList {
    private final Reducer reducer;
    private final FlatRow previous;
    private final FlatRow next;

    Folded(Computation.Site site, Schema schema, Reducer reducer) {
        super(site);
        this.reducer = reducer;
        this.previous = site.context().newRow(schema);
        this.next = site.context().newRow(schema);
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        int size = sort(address, false);
        next.reset();
        try {
            for (int i = 0; i < size; i++) {
                previous.load(next);
                reducer.reduce(i == 0 ? null : previous, row(i), next);
            }
        } catch (RuntimeException cause) {
            throw UserComputations.failed("reduce", cause);
        }
        UserState.copyOut(next, out, target);
    }
}
