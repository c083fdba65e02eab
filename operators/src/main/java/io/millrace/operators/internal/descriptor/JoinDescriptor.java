package io.millrace.operators.internal.descriptor;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What every join is given: its two sides, and how to combine a pair.
 *
 * @param keepsUnmatched whether it is a left join
 */
public record JoinDescriptor(
        KeySelector left,
        KeySelector right,
        boolean keepsUnmatched,
        Schema output,
        Supplier<RowCombiner> combiners,
        Kept kept) {
    /**
     * The fields that a join by time keeps of a row that waits. Its condition and its combiner read no others. The left ones of an as-of
     * join include the key.
     */
    public record Kept(List<String> left, List<String> right) {
        public static Kept all(Schema left, Schema right) {
            return new Kept(
                    left.fields().stream().map(Field::name).toList(),
                    right.fields().stream().map(Field::name).toList());
        }
    }

    /** Throws {@link IllegalArgumentException} unless both keys have the same types. */
    public JoinDescriptor {
        if (left.keys().size() != right.keys().size()) {
            throw new IllegalArgumentException("the left key is " + left.keys() + " and the right key " + right.keys()
                    + ": key both sides by as many fields");
        }
        if (!left.columns().stream()
                .map(Column::type)
                .toList()
                .equals(right.columns().stream().map(Column::type).toList())) {
            throw new IllegalArgumentException("the left key " + left.columns() + " and the right key "
                    + right.columns() + " are of unlike types: "
                    + (Stream.concat(left.columns().stream(), right.columns().stream())
                                    .anyMatch(column -> column.type().isMasked())
                            ? "a token matches no clear value, so declare the field with masked() in both inputs' schemas"
                            : "map one side to the other's"));
        }
    }
}
