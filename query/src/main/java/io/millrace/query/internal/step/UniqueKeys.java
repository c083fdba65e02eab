package io.millrace.query.internal.step;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.util.List;

/** Passes on a table's rows, and fails one whose key has come before. A key with a NULL matches nothing, and may repeat. */
public final class UniqueKeys implements KeyedFunction {
    public static final State<ValueState> STATE =
            State.value("seen", Schema.builder().bool("seen").build());

    private final String table;
    private final List<Field> keys;

    public UniqueKeys(String table, List<Field> keys) {
        this.table = table;
        this.keys = keys;
    }

    @Override
    public void onRow(Row row, KeyContext key, RowEmitter out) {
        for (int i = 0; i < keys.size(); i++) {
            if (row.isNull(keys.get(i))) {
                return;
            }
        }
        ValueState seen = key.state(STATE);
        if (seen.get() != null) {
            throw new BadRowException("the table " + table + " has several rows"
                    + (keys.isEmpty() ? "" : " for " + RowText.shorten(RowText.of(row, keys), 200))
                    + ", but a lookup keeps one for each key, and would test the rest of ON on the last alone: join on equal values that"
                    + " tell them apart, or write LOOKUP JOIN to take the last");
        }
        seen.edit();
        out.add(row);
    }
}
