package io.millrace.operators.internal;

import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Drops the fields of a row that need not be kept in state. One thread owns it. */
public final class RowTrimmer {
    /** What is kept where no field is wanted. A schema can't be empty, so it has one field, which is always NULL. */
    public static final Schema NO_FIELDS = Schema.builder().bool("none").build();

    private final Column[] sources;
    private final Column[] targets;
    private final FlatRow trimmed;
    private final boolean keepsAll;

    public RowTrimmer(Schema input, Collection<String> wanted) {
        Set<Field> fields = wanted.stream().map(input::field).collect(Collectors.toSet());
        sources =
                input.fields().stream().filter(fields::contains).map(Column::of).toArray(Column[]::new);
        Schema.Builder schema = Schema.builder();
        Arrays.stream(sources).forEach(column -> schema.field(column.name(), column.type()));
        trimmed = FlatRow.allocate(sources.length == 0 ? NO_FIELDS : schema.build(), FlatRow.MAX_BYTES);
        targets = Column.allOf(trimmed.schema());
        keepsAll = sources.length == input.fields().size();
    }

    /** The input's columns that are kept, in the order of {@link #schema}. */
    public List<Column> sources() {
        return List.of(sources);
    }

    public Schema schema() {
        return trimmed.schema();
    }

    /** The trimmed row, valid until the next call and only while {@code row} is. */
    public FlatRow trim(FlatRow row) {
        if (keepsAll) {
            return row;
        }
        trimmed.reset();
        for (int i = 0; i < sources.length; i++) {
            trimmed.putFrom(targets[i], row, sources[i]);
        }
        return trimmed;
    }
}
