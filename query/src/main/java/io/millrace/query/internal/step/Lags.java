package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.RowMapper;
import io.millrace.operators.State;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;

/** Adds to each row the values that its key remembered some rows before. */
public final class Lags implements KeyedFunction {
    private final Copier copier;
    private final RowMapper arguments;
    private final FlatRow values;
    private final Column[] columns;
    private final Queue[] queues;

    /** One value's last rows, each of one field. */
    public record Queue(State<ListState> state, Column column, int rows) {}

    /** The mapper gives, for each queue, a value and whether to remember it. */
    public Lags(Schema input, Schema output, RowMapper arguments, Schema argumentSchema, List<Queue> queues) {
        this.copier = new Copier(input, output);
        this.arguments = arguments;
        this.values = FlatRow.allocate(argumentSchema, FlatRow.MAX_BYTES);
        this.columns = Column.allOf(argumentSchema);
        this.queues = queues.toArray(Queue[]::new);
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        arguments.map(row, values.clear());
        FlatRow wider = copier.add(row, out);
        for (int i = 0; i < queues.length; i++) {
            Queue queue = queues[i];
            ListState list = key.state(queue.state);
            boolean full = list.size() == queue.rows;
            if (full) {
                wider.putFrom(copier.added(i), FlatRow.of(list.get(0)), queue.column);
            }
            if (values.slot(columns[2 * i + 1]) != 0) {
                FlatRow.of(list.add()).putFrom(queue.column, values, columns[2 * i]);
                if (full) {
                    list.removeFirst();
                }
            }
        }
    }
}
