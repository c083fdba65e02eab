package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;

/** Passes on each key's first rows. */
public record FirstRows(long limit) implements KeyedFunction {
    private static final Schema COUNT = Schema.builder().int64("rows").build();
    private static final LongField ROWS = COUNT.longField("rows");

    public static final State<ValueState> STATE = State.value("passed", COUNT);

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        ValueState state = key.state(STATE);
        Row count = state.get();
        long passed = count == null ? 0 : count.get(ROWS);
        if (passed < limit) {
            state.edit().set(ROWS, passed + 1);
            out.add(row);
        }
    }
}
