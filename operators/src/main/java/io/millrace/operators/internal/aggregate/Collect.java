package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.convert.JsonArrayWriter;
import io.millrace.state.internal.PageView;
import java.util.List;

/** Lists a field's values as JSON, by event time and then by arrival. */
final class Collect extends RowList {
    private final Column column;
    private final Column kept;
    private final JsonArrayWriter json = new JsonArrayWriter();

    Collect(Computation.Site site, Column column) {
        super(site, List.of(column.name()));
        this.column = column;
        this.kept = Column.allOf(keptSchema())[0];
    }

    @Override
    boolean takes(FlatRow row) {
        return row.has(column);
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        int size = sort(address, true);
        if (size > 0) {
            json.begin();
            for (int i = 0; i < size; i++) {
                json.add(row(i), kept);
            }
            json.endInto(out, target);
        }
    }
}
