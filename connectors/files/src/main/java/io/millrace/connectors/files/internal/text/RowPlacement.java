package io.millrace.connectors.files.internal.text;

import io.millrace.connectors.files.TotalsPolicy;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stated about where an input's rows are. Immutable.
 *
 * @param hasHeader null if the file has to show it
 * @param totals null if the file has to show which rows are totals
 * @param rowsIn the keys that lead to the JSON array whose elements are the rows; empty if there is none
 * @param unnested the keys that lead to a JSON array which the query reads only element by element; empty if there is none
 * @param mayRead names that may be those of its columns, and so prove a header that has one
 */
public record RowPlacement(
        @Nullable Boolean hasHeader,
        @Nullable TotalsPolicy totals,
        List<String> rowsIn,
        List<String> unnested,
        List<String> mayRead) {
    public static final RowPlacement UNSTATED = new RowPlacement(null, null, List.of(), List.of(), List.of());

    public RowPlacement withHeader(boolean value) {
        return new RowPlacement(value, totals, rowsIn, unnested, mayRead);
    }

    public RowPlacement withTotals(TotalsPolicy value) {
        return new RowPlacement(hasHeader, value, rowsIn, unnested, mayRead);
    }

    public RowPlacement withRowsIn(List<String> keys) {
        return new RowPlacement(hasHeader, totals, List.copyOf(keys), unnested, mayRead);
    }

    public RowPlacement withUnnested(List<String> keys) {
        return new RowPlacement(hasHeader, totals, rowsIn, List.copyOf(keys), mayRead);
    }

    public RowPlacement withMayRead(Collection<String> names) {
        return new RowPlacement(hasHeader, totals, rowsIn, unnested, List.copyOf(names));
    }
}
