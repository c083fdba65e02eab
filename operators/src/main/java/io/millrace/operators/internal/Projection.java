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

    public FlatRow out() {
        return out;
    }

    public RowMapper mapper() {
        return mapper;
    }

    /** The mapped row, valid until the next call; null if the mapper dropped it. */
    public @Nullable FlatRow apply(FlatRow in) {
        return checked(mapper.map(in, out.clear()), out);
    }

    /** Checks the schema of what a mapper returned, after it was given {@code out} to fill. */
    @SuppressWarnings("ReferenceEquality")
    public static @Nullable FlatRow checked(@Nullable Row mapped, FlatRow out) {
        return mapped == out ? out : mapped == null ? null : other(mapped, out);
    }

    private static FlatRow other(Row mapped, FlatRow out) {
        if (!mapped.schema().equals(out.schema())) {
            throw new IllegalArgumentException("the mapper returned a row of (" + mapped.schema() + "), not of ("
                    + out.schema() + "): fill and return its second argument");
        }
        return FlatRow.of(mapped).requireLive();
    }
}
