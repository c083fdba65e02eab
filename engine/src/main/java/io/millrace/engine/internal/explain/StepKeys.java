package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds rows' keys as a step does, and what it holds for them. One thread owns it, and a row is valid until the next call. */
final class StepKeys {
    private final List<Column> columns;
    private final @Nullable Projection projection;

    StepKeys(KeySelector keying) {
        this.columns = keying.columns();
        this.projection = projection(keying.schema(), keying.arguments());
    }

    static @Nullable Projection projection(Schema schema, @Nullable Supplier<RowMapper> mappers) {
        return mappers == null ? null : new Projection(FlatRow.allocate(schema, FlatRow.MAX_BYTES), mappers.get());
    }

    /** Null where it can't be computed. The step then meets the same error, and reports it. */
    static @Nullable FlatRow project(@Nullable Projection projection, FlatRow row) {
        try {
            return projection == null ? row : projection.apply(row);
        } catch (RuntimeException bad) {
            return null;
        }
    }

    /** Whether a row empties its key as it comes, because it is past the key's time to live. */
    static boolean outlives(Passage passage, StateValues key, long ttlNs) {
        return ttlNs != StateTtl.FOREVER_NS
                && key.get("lastUse") instanceof Long lastUseNs
                && passage.timeNs > Durations.plus(lastUseNs, ttlNs)
                && passage.timing != EntryContext.EARLY;
    }

    /** The row that has the key's fields, and whatever else the step reads. */
    @Nullable
    FlatRow valuesOf(FlatRow row) {
        return project(projection, row);
    }

    List<@Nullable Object> keyIn(FlatRow values) {
        return RowContent.keyOf(values, columns);
    }

    boolean hasKey(FlatRow row, List<@Nullable Object> key) {
        FlatRow values = valuesOf(row);
        return values != null && keyIn(values).equals(key);
    }
}
