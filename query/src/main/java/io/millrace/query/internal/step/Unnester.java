package io.millrace.query.internal.step;

import io.millrace.operators.RowEmitter;
import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.RowMapper;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonCursor;
import java.util.Arrays;
import java.util.stream.Stream;

/** Gives a row for each element of some arrays, side by side, until the longest ends. */
public final class Unnester implements RowFlatMapper {
    private final RowMapper mapper;
    private final FlatRow values;
    private final RowCopier copier;
    private final Column[] arrays;
    private final JsonCursor[] cursors;
    private final boolean[] goesOn;
    private final Text array = Text.view(true);

    /** The mapper gives a row of the output's schema, whose last fields hold whole arrays. */
    public Unnester(RowMapper mapper, Schema output, int arrayCount) {
        int kept = output.fields().size() - arrayCount;
        this.mapper = mapper;
        this.values = FlatRow.allocate(output, FlatRow.MAX_BYTES);
        this.copier = new RowCopier(output, kept, output);
        this.arrays = Arrays.copyOfRange(Column.allOf(output), kept, kept + arrayCount);
        this.cursors = Stream.generate(JsonCursor::new).limit(arrayCount).toArray(JsonCursor[]::new);
        this.goesOn = new boolean[arrayCount];
    }

    @Override
    public void flatMap(Row in, RowEmitter out) {
        mapper.map(in, values.clear());
        for (int i = 0; i < arrays.length; i++) {
            cursors[i].open(array.at(values, arrays[i].offset()));
        }
        while (advance()) {
            FlatRow row = copier.add(values, out);
            for (int i = 0; i < arrays.length; i++) {
                if (goesOn[i] && !cursors[i].value().isJsonNull()) {
                    cursors[i].value().copyTo(row, arrays[i]);
                }
            }
        }
    }

    private boolean advance() {
        boolean any = false;
        for (int i = 0; i < cursors.length; i++) {
            goesOn[i] = cursors[i].next();
            any |= goesOn[i];
        }
        return any;
    }
}
