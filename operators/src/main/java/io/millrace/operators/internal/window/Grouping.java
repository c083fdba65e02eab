package io.millrace.operators.internal.window;

import io.millrace.operators.RowMapper;
import io.millrace.operators.Window;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a window computes: its key fields and aggregates, and so its result's schema, which is the keys, the window's
 * start and end, and the aggregates.
 *
 * @param input the schema that keys and aggregates name fields of
 * @param arguments if not null, makes rows of {@code input} from the window's own. SQL computes expressions this way, so that
 *     a late or bad row is still reported as it arrived.
 */
public record Grouping(
        Schema input, @Nullable Supplier<RowMapper> arguments, List<String> keys, List<AggregateSpec> aggregates) {
    /** So many of the widest states fit one fixed-size value of a map. */
    public static final int MAX_AGGREGATES = 1000;

    /** Throws {@link IllegalArgumentException} unless a key's value has room for this many copies of the state. */
    void checkRoomFor(int copies) {
        if (aggregates.size() * copies > MAX_AGGREGATES) {
            throw new IllegalArgumentException("the window has " + aggregates.size() + " aggregates, past its limit of "
                    + MAX_AGGREGATES / copies + ": share them out among several windows");
        }
    }

    public List<Column> keyColumns() {
        return keys.stream().map(input::field).map(Column::of).toList();
    }

    /** The result's schema. It throws {@link IllegalArgumentException} for an unknown field, a wrong type or a repeated name. */
    public Schema output() {
        checkRoomFor(1);
        Schema.Builder output = Schema.builder();
        keyColumns().forEach(key -> output.field(key.name(), key.type()));
        output.timestamp(Window.START).timestamp(Window.END);
        aggregates.forEach(aggregate -> output.field(aggregate.name(), aggregate.resultType(input)));
        return output.build();
    }
}
