package io.millrace.operators.internal;

import io.millrace.operators.RowMapper;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** A mapper with the row that it fills. */
public final class Projection {
    private final FlatRow out;
    private final RowMapper mapper;

    public Projection(FlatRow out, RowMapper mapper) {
        this.out = out;
        this.mapper = mapper;
    }

    /** The mapped row, valid until the next call; null if the mapper dropped it. */
    @SuppressWarnings("ReferenceEquality")
    public @Nullable FlatRow apply(FlatRow in) {
        Row mapped = mapper.map(in, out.clear());
        if (mapped == null) {
            return null;
        }
        if (mapped != out && !mapped.schema().equals(out.schema())) {
            throw new IllegalArgumentException("the mapper returned a row of (" + mapped.schema() + "), not of ("
                    + out.schema() + "): fill and return its second argument");
        }
        return FlatRow.of(mapped);
    }
}
