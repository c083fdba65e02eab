package io.millrace.query.internal.step;

import io.millrace.operators.RowEmitter;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;

/** Starts a wider row with the fields of a narrower one. */
final class RowCopier {
    private final Column[] sources;
    private final Column[] targets;

    /** Copies only the first {@code count} fields. */
    RowCopier(Schema from, int count, Schema to) {
        sources = Arrays.copyOf(Column.allOf(from), count);
        targets = Column.allOf(to);
    }

    RowCopier(Schema from, Schema to) {
        this(from, from.fields().size(), to);
    }

    FlatRow add(Row row, RowEmitter out) {
        FlatRow wider = FlatRow.of(out.add());
        if (sources.length == row.schema().fields().size()) {
            wider.loadFirstFields(FlatRow.of(row));
            return wider;
        }
        for (int i = 0; i < sources.length; i++) {
            wider.putFrom(targets[i], FlatRow.of(row), sources[i]);
        }
        return wider;
    }

    /** One of the fields that follow the copied ones. */
    Column added(int index) {
        return targets[sources.length + index];
    }
}
