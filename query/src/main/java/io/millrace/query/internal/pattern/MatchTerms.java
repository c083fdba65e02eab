package io.millrace.query.internal.pattern;

import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.Navigation;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.codegen.TermLayout;
import io.millrace.query.internal.relation.GroupLayout;
import io.millrace.query.internal.relation.SelectStream;
import io.millrace.query.internal.relation.TermWalker;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The terms that stand for what is read of a match, and the row in which the pattern's step gives them. */
record MatchTerms(SelectStream rows) {
    private record CellKey(
            MatchFields.Kind kind, Navigation row, @Nullable Field field) {}

    private record TotalsKey(long variables, boolean isFinal) {}

    private record AggregateKey(TotalsKey totals, Term aggregation) {}

    /**
     * @param layout where terms lie in a row and the values beside it
     * @param ofEarlierRows the input's fields that the values are made of
     */
    record LaidOut(MatchFields values, TermLayout layout, List<String> ofEarlierRows) {}

    Term cell(MatchFields.Kind kind, Navigation row, @Nullable Field field, Span span) {
        FieldType type = kind.typeOf(() -> Objects.requireNonNull(field).type());
        return rows.terms().of(new Operation.Previous(new CellKey(kind, row, field), 0), type, span);
    }

    Term aggregate(long variables, boolean isFinal, Term aggregation) {
        Operation read = new Operation.Previous(new AggregateKey(new TotalsKey(variables, isFinal), aggregation), 0);
        return rows.terms().sameKind(rows.terms().of(read, aggregation.type(), aggregation.span()), aggregation);
    }

    /** The field of a match's last row that a term is, if it is one whichever of these variables ends the match. */
    static Optional<Field> ofLastRow(Term term, long lastVariables) {
        return ownerOf(term) instanceof CellKey cell
                        && !cell.row.fromFirst()
                        && cell.row.offset() + cell.row.back() == 0
                        && (lastVariables & ~cell.row.variables()) == 0
                ? Optional.ofNullable(cell.field)
                : Optional.empty();
    }

    static boolean isResultTime(Term term) {
        return ownerOf(term) instanceof CellKey cell && cell.kind == MatchFields.Kind.TIME;
    }

    /** For code that computes these terms. */
    LaidOut layOut(List<Term> computed) {
        List<Term> read = TermWalker.outermost(computed, term -> false, term -> ownerOf(term) != null);
        if (read.isEmpty()) {
            return new LaidOut(MatchFields.NONE, rows.layout(), List.of());
        }
        Schema.Builder builder = Schema.builder();
        List<String> names = new ArrayList<>();
        List<String> fields = new ArrayList<>();
        List<MatchFields.Cell> cells = new ArrayList<>();
        Map<Term, Integer> positions = new HashMap<>();
        Map<TotalsKey, Map<Term, Term>> byTotals = new LinkedHashMap<>();
        for (Term term : read) {
            if (ownerOf(term) instanceof CellKey cell) {
                String name = "value " + names.size();
                positions.put(term, names.size());
                names.add(name);
                builder.field(name, term.type());
                Stream.ofNullable(cell.field).map(Field::name).forEach(fields::add);
                cells.add(new MatchFields.Cell(name, cell.kind, cell.row, cell.field == null ? "" : cell.field.name()));
            } else if (ownerOf(term) instanceof AggregateKey aggregate) {
                byTotals.computeIfAbsent(aggregate.totals, unused -> new LinkedHashMap<>())
                        .put(aggregate.aggregation, term);
            }
        }
        List<MatchFields.Totals> totals = new ArrayList<>();
        Map<TotalsKey, GroupLayout> groups = new HashMap<>();
        byTotals.forEach((key, terms) -> {
            GroupLayout group = new GroupLayout(rows, List.of(), List.copyOf(terms.keySet()), names);
            group.grouping().aggregates().forEach(each -> {
                each.declare(group.grouping().input(), builder);
                names.add(each.name());
            });
            groups.put(key, group);
            totals.add(new MatchFields.Totals(key.variables, key.isFinal, group.grouping()));
            fields.addAll(rows.formulas().readBy(terms.keySet()));
        });
        Schema schema = builder.build();
        byTotals.forEach((key, terms) -> Objects.requireNonNull(groups.get(key))
                .positions(schema, terms.keySet())
                .forEach((aggregation, position) -> positions.put(terms.get(aggregation), position)));
        return new LaidOut(
                new MatchFields(schema, List.copyOf(cells), List.copyOf(totals)),
                rows.layout()
                        .with(TermLayout.of(schema, positions, rows.layout().zone())),
                fields);
    }

    private static @Nullable Object ownerOf(Term term) {
        return term.operation() instanceof Operation.Previous read ? read.owner() : null;
    }
}
