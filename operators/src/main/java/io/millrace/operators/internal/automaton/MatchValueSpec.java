package io.millrace.operators.internal.automaton;

import io.millrace.operators.MatchValue;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MatchValue} as the user asked for it: a cell or, if there is an aggregate, that.
 *
 * @param variable null for all the match's rows
 * @param row with its variables still to be found
 */
public record MatchValueSpec(
        String name,
        MatchFields.Kind kind,
        @Nullable String variable,
        Navigation row,
        String field,
        @Nullable AggregateSpec aggregate)
        implements MatchValue {
    public static MatchValueSpec ofRow(
            String name, MatchFields.Kind kind, @Nullable String variable, boolean fromFirst, String field) {
        return new MatchValueSpec(
                name, kind, variable, new Navigation(Automaton.ALL_VARIABLES, fromFirst, 0, 0, false), field, null);
    }

    public static MatchValueSpec ofAggregate(@Nullable String variable, AggregateSpec aggregate) {
        if (aggregate.span() != null) {
            throw new IllegalArgumentException(aggregate + " has a span, which only a look-back takes: leave it out");
        }
        return new MatchValueSpec(
                aggregate.name(), MatchFields.Kind.FIELD, variable, Navigation.CURRENT, "", aggregate);
    }

    public static List<MatchValueSpec> allOf(MatchValue... values) {
        return Stream.of(values).map(MatchValueSpec.class::cast).toList();
    }

    public static Schema schemaOf(Schema input, List<MatchValueSpec> values) {
        if (values.isEmpty()) {
            return MatchFields.NONE.schema();
        }
        Schema.Builder schema = Schema.builder();
        for (MatchValueSpec value : values) {
            if (value.aggregate == null) {
                schema.field(
                        value.name,
                        value.kind.typeOf(() -> input.field(value.field).type()));
            } else {
                value.aggregate.as(value.name).declare(input, schema);
            }
        }
        return schema.build();
    }

    static MatchFields fieldsOf(Schema input, PatternVariables variables, List<MatchValueSpec> values) {
        List<MatchFields.Cell> cells = new ArrayList<>();
        List<MatchFields.Totals> totals = new ArrayList<>();
        for (MatchValueSpec value : values) {
            long set = value.variable == null ? Automaton.ALL_VARIABLES : variables.setOf(value.variable);
            Navigation row = value.row;
            if (value.aggregate == null) {
                Navigation found = new Navigation(set, row.fromFirst(), row.offset(), row.back(), row.isFinal());
                cells.add(new MatchFields.Cell(value.name, value.kind, found, value.field));
            } else {
                totals.add(new MatchFields.Totals(
                        set, row.isFinal(), new Grouping(input, List.of(), List.of(value.aggregate.as(value.name)))));
            }
        }
        return new MatchFields(schemaOf(input, values), List.copyOf(cells), List.copyOf(totals));
    }

    /** The fields of the input that it reads. */
    Stream<String> reads(Schema input) {
        return aggregate != null
                ? aggregate.computation().fields(input).stream()
                : Stream.of(field).filter(name -> !name.isEmpty());
    }

    @Override
    public MatchValueSpec as(String newName) {
        return new MatchValueSpec(newName, kind, variable, row, field, aggregate);
    }

    @Override
    public MatchValueSpec offset(int rows) {
        return movedTo(new Navigation(row.variables(), row.fromFirst(), rows, row.back(), row.isFinal()));
    }

    @Override
    public MatchValueSpec back(int rows) {
        return movedTo(new Navigation(row.variables(), row.fromFirst(), row.offset(), rows, row.isFinal()));
    }

    @Override
    public MatchValueSpec ofWholeMatch() {
        return new MatchValueSpec(
                name,
                kind,
                variable,
                new Navigation(row.variables(), row.fromFirst(), row.offset(), row.back(), true),
                field,
                aggregate);
    }

    /** Journals store this text, so it is never reworded. */
    @Override
    public String toString() {
        String of = variable == null ? "" : " of " + variable;
        String what = aggregate != null
                ? aggregate + of
                : (row.fromFirst() ? "first " : "last ")
                        + (field.isEmpty() ? kind.name().toLowerCase(Locale.ROOT) : field)
                        + of;
        return (row.isFinal() ? "final " : "") + what + (row.offset() == 0 ? "" : " at " + row.offset())
                + (row.back() == 0 ? "" : " back " + row.back()) + " as " + name;
    }

    private MatchValueSpec movedTo(Navigation other) {
        if (aggregate != null || (kind != MatchFields.Kind.FIELD && kind != MatchFields.Kind.CLASSIFIER)) {
            throw new IllegalArgumentException(
                    "'" + name + "' is not of one row, so it takes no offset: leave that out");
        }
        return new MatchValueSpec(name, kind, variable, other, field, null);
    }
}
