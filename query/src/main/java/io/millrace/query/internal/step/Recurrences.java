package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;

/** Computes a key's next state from its row and its last state, and adds some of that state to the row. */
public final class Recurrences implements KeyedFunction {
    private final Copier copier;
    private final State<ValueState> state;
    private final RowCombiner next;
    private final Column[] results;
    private final FlatRow first;
    private final FlatRow scratch;

    /** {@code results} are the positions in the state of the fields that are added. */
    public Recurrences(
            Schema input,
            Schema output,
            State<ValueState> state,
            Schema kept,
            RowCombiner next,
            List<Integer> results) {
        this.copier = new Copier(input, output);
        this.state = state;
        this.next = next;
        this.results = results.stream()
                .map(index -> Column.of(kept.fields().get(index)))
                .toArray(Column[]::new);
        this.first = FlatRow.allocate(kept, 0);
        this.scratch = FlatRow.allocate(kept, FlatRow.MAX_BYTES);
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        ValueState kept = key.state(state);
        Row last = kept.get();
        next.combine(row, last == null ? first : last, scratch.clear());
        kept.set(scratch);
        FlatRow wider = copier.add(row, out);
        for (int i = 0; i < results.length; i++) {
            wider.putFrom(copier.added(i), scratch, results[i]);
        }
    }
}
