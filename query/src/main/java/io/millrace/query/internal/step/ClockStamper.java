package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;

/** Adds the job's clock to each row, and a seed that differs from row to row. Both come out the same in a replay. */
public final class ClockStamper implements KeyedFunction {
    private static final Schema COUNT = Schema.builder().int64("rows").build();
    private static final LongField ROWS = COUNT.longField("rows");

    /** An odd number near 2^64 over the golden ratio, whose multiples spread evenly. */
    private static final long STRIDE = 0x9E3779B97F4A7C15L;

    public static final State<ValueState> STATE = State.value("stamped", COUNT);

    private final RowCopier copier;

    public ClockStamper(Schema input, Schema output) {
        copier = new RowCopier(input, output);
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        RowWriter count = key.state(STATE).edit();
        long rows = count.getOr(ROWS, 0) + 1;
        count.set(ROWS, rows);
        FlatRow stamped = copier.add(row, out);
        stamped.putSlot(copier.added(0), key.clockNs());
        stamped.putSlot(copier.added(1), key.clockNs() + rows * STRIDE);
    }

    @Override
    public boolean usesClock() {
        return true;
    }
}
