package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.GroupingSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some of the fields that a step's state depends on. One thread owns it.
 *
 * @param role keeps the names of a step's parts apart
 * @param projection if not null, computes them from the step's rows
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and an array is read with no iterator.
record FieldsRead(String role, @Nullable Projection projection, Column[] columns) {
    /** All that a step takes at a port. Where its spec doesn't tell which fields those are, it is every one. */
    static List<FieldsRead> at(OperatorNode step, StatefulSpec spec, int port) {
        if (port >= step.upstream().size() || !(spec instanceof KeyedSpec keyed)) {
            return List.of();
        }
        Schema rows = step.schemaAt(port);
        KeySelector keying = keyed.keyings().get(port);
        List<FieldsRead> parts = new ArrayList<>();
        parts.add(of("key", rows, keying.schema(), keying.arguments(), keying.keys().stream()));
        if (spec instanceof GroupingSpec own) {
            Grouping grouping = own.grouping();
            Stream<String> read = grouping.aggregates().stream()
                    .flatMap(aggregate -> aggregate.computation().fields(grouping.input()).stream());
            parts.add(of("argument", rows, grouping.input(), grouping.arguments(), read));
            if (spec instanceof ReplacingSpec upper && upper.front() != ReplacingSpec.Front.KEY) {
                parts.add(allOf(rows));
            }
        } else if (spec instanceof LagSpec lag) {
            Stream<String> read = lag.fields().stream()
                    .flatMap(field -> Stream.concat(Stream.of(field.value()), Stream.ofNullable(field.condition())))
                    .map(Column::name);
            parts.add(of("argument", rows, lag.values(), lag.arguments(), read));
        } else if (!(spec instanceof DeduplicateSpec)) {
            parts.add(allOf(rows));
        }
        return parts;
    }

    static FieldsRead allOf(Schema rows) {
        return new FieldsRead("field", null, Column.allOf(rows));
    }

    Stream<String> names() {
        return Stream.of(columns).map(column -> role + " " + column.type() + " " + column.name());
    }

    /** Null where they can't be computed. The step then fails in the same way, and reports the row. */
    @Nullable
    FlatRow valuesOf(FlatRow row) {
        try {
            return projection == null ? row : projection.apply(row);
        } catch (Throwable bad) {
            return null;
        }
    }

    private static FieldsRead of(
            String role, Schema rows, Schema computed, @Nullable Supplier<RowMapper> arguments, Stream<String> names) {
        return new FieldsRead(
                role,
                arguments == null
                        ? null
                        : new Projection(FlatRow.allocate(computed, FlatRow.MAX_BYTES), arguments.get()),
                names.distinct()
                        .map((arguments == null ? rows : computed)::field)
                        .map(Column::of)
                        .toArray(Column[]::new));
    }
}
