package io.millrace.operators.internal.join;

import io.millrace.operators.RowCombiner;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;

/**
 * What every join is given: its two sides, and what to make of a pair.
 *
 * @param keepsUnmatched whether it is a left join
 */
public record Pairing(Side left, Side right, boolean keepsUnmatched, Schema output, RowCombiner combiner) {
    /** A stream's schema and key fields. */
    public record Side(Schema schema, List<String> keys) {
        List<Column> keyColumns() {
            return keys.stream().map(schema::field).map(Column::of).toList();
        }
    }

    /** Throws {@link IllegalArgumentException} unless the keys are alike. */
    public Pairing {
        if (!left.keyColumns().stream()
                .map(Column::type)
                .toList()
                .equals(right.keyColumns().stream().map(Column::type).toList())) {
            throw new IllegalArgumentException("the left key " + left.keyColumns() + " and the right key "
                    + right.keyColumns() + " are of unlike types: map one side to the other's");
        }
    }
}
