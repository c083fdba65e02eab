package io.millrace.query.internal.step;

import io.millrace.operators.RowCombiner;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.internal.RowText;
import java.util.List;
import java.util.function.Supplier;

/**
 * Fails a row that looks up a key which several of a table's results share. That is known only once the table is
 * loaded.
 *
 * @param count the field of the table's row that says how many results it stands for
 */
public record SingleMatchCheck(String table, List<Field> keys, LongField count) {

    private static final int MAX_KEY_CHARS = 200;

    public Supplier<RowCombiner> before(Supplier<RowCombiner> combiners) {
        return () -> {
            RowCombiner combiner = combiners.get();
            return (left, right, out) -> {
                if (right.getOr(count, 0) > 1) {
                    throw new BadRowException("the table " + table + " has " + right.get(count) + " rows"
                            + (keys.isEmpty() ? "" : " for " + RowText.shorten(RowText.of(right, keys), MAX_KEY_CHARS))
                            + ", and a lookup would match only one: join on all that tells its rows apart, or write LOOKUP JOIN"
                            + " to take each key's last row");
                }
                combiner.combine(left, right, out);
            };
        };
    }
}
