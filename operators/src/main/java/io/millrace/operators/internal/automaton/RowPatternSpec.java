package io.millrace.operators.internal.automaton;

import io.millrace.operators.MatchValue;
import io.millrace.operators.PairPredicate;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowPattern;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link RowPattern} as the user built it. Each change is made to a copy. */
public final class RowPatternSpec implements RowPattern {
    private final List<String> clauses = new ArrayList<>();
    private final List<Defined> conditions = new ArrayList<>();
    private final List<MatchValueSpec> measures = new ArrayList<>();
    private PatternVariables variables;
    private MatchRules rules =
            new MatchRules(MatchRules.Rows.ONE, MatchRules.Skip.PAST_LAST_ROW, 0, MatchRules.NO_BOUND, false);

    /** @param code the user's own object */
    private record Defined(int variable, PairPredicate test, Object code, List<MatchValueSpec> values) {}

    /** Copies each field of a result from the row or from the measures. */
    private static final class Copier implements RowCombiner {
        private final Column[] targets;
        private final Column[] sources;
        private final boolean[] isMeasure;

        Copier(Schema output, Schema input, Schema measured, Set<String> measureNames) {
            targets = Column.allOf(output);
            sources = new Column[targets.length];
            isMeasure = new boolean[targets.length];
            for (int i = 0; i < targets.length; i++) {
                isMeasure[i] = measureNames.contains(targets[i].name());
                sources[i] = Column.of((isMeasure[i] ? measured : input).field(targets[i].name()));
            }
        }

        @Override
        public void combine(Row row, Row values, RowWriter out) {
            for (int i = 0; i < targets.length; i++) {
                FlatRow.of(out).putFrom(targets[i], FlatRow.of(isMeasure[i] ? values : row), sources[i]);
            }
        }
    }

    public RowPatternSpec(String pattern) {
        this.variables = new PatternVariables(Automaton.of(pattern));
        clauses.add("pattern " + pattern.strip().replaceAll("\\s+", " "));
    }

    private RowPatternSpec(RowPatternSpec from, String clause) {
        clauses.addAll(from.clauses);
        clauses.add(clause);
        conditions.addAll(from.conditions);
        measures.addAll(from.measures);
        variables = from.variables;
        rules = from.rules;
    }

    @Override
    public RowPatternSpec define(String variable, RowPredicate condition) {
        Objects.requireNonNull(condition, "condition");
        return defined(variable, (row, unused) -> condition.test(row), condition, List.of());
    }

    @Override
    public RowPatternSpec define(String variable, PairPredicate condition, MatchValue... values) {
        return defined(
                variable, Objects.requireNonNull(condition, "condition"), condition, MatchValueSpec.allOf(values));
    }

    @Override
    public RowPatternSpec subset(String name, String... members) {
        RowPatternSpec next = new RowPatternSpec(this, "subset " + name + " of " + List.of(members));
        next.variables = variables.with(name, List.of(members));
        return next;
    }

    @Override
    public RowPatternSpec measures(MatchValue... values) {
        RowPatternSpec next = new RowPatternSpec(this, "measures " + List.of(values));
        next.measures.addAll(MatchValueSpec.allOf(values));
        return next;
    }

    @Override
    public RowPatternSpec within(Duration time) {
        long withinNs = Durations.positiveNs("a pattern's bound on time", time);
        return ruled(
                "within " + Durations.spell(time),
                new MatchRules(rules.rows(), rules.skip(), rules.skipTo(), withinNs, rules.showsTimeouts()));
    }

    @Override
    public RowPatternSpec showTimeouts() {
        return ruled(
                "with timeouts", new MatchRules(rules.rows(), rules.skip(), rules.skipTo(), rules.withinNs(), true));
    }

    @Override
    public RowPatternSpec allRows() {
        return giving("all rows", MatchRules.Rows.ALL);
    }

    @Override
    public RowPatternSpec allRowsOmittingEmptyMatches() {
        return giving("all rows but of empty matches", MatchRules.Rows.ALL_BUT_EMPTY);
    }

    @Override
    public RowPatternSpec allRowsWithUnmatched() {
        return giving("all rows and the unmatched", MatchRules.Rows.ALL_AND_UNMATCHED);
    }

    @Override
    public RowPatternSpec skipToNextRow() {
        return skipping("skip to next row", MatchRules.Skip.TO_NEXT_ROW, 0);
    }

    @Override
    public RowPatternSpec skipToFirst(String variable) {
        return skipping("skip to first " + variable, MatchRules.Skip.TO_FIRST, variables.setOf(variable));
    }

    @Override
    public RowPatternSpec skipToLast(String variable) {
        return skipping("skip to last " + variable, MatchRules.Skip.TO_LAST, variables.setOf(variable));
    }

    /** The user's conditions, whose classes are part of a pipeline's version. */
    public List<Object> usersCode() {
        Stream<Object> aggregates = values().flatMap(value -> Stream.ofNullable(value.aggregate()))
                .flatMap(aggregate -> aggregate.computation().custom().stream());
        return Stream.concat(conditions.stream().map(Defined::code), aggregates).toList();
    }

    /** For rows of this schema and these keys. Throws {@link IllegalArgumentException} for an unknown name or a repeated one. */
    public PatternDefinition over(Schema input, List<String> keys) {
        MatchFields measured = MatchValueSpec.fieldsOf(input, variables, measures);
        List<Field> measureFields =
                measures.isEmpty() ? List.of() : measured.schema().fields();
        boolean givesAllRows = rules.rows() != MatchRules.Rows.ONE;
        if (keys.isEmpty() && measures.isEmpty() && !givesAllRows) {
            throw new IllegalArgumentException(
                    "a match would have no field, with no key and no measure: add one with measures()");
        }
        Schema.Builder builder = Schema.builder();
        Stream.of(
                        keys.stream().map(input::field),
                        measureFields.stream(),
                        input.fields().stream().filter(field -> givesAllRows && !keys.contains(field.name())))
                .flatMap(part -> part)
                .forEach(field -> builder.field(field.name(), field.type()));
        Schema output = builder.build();
        List<PatternDefinition.Condition> tests = conditions.stream()
                .map(each -> new PatternDefinition.Condition(
                        each.variable, MatchValueSpec.fieldsOf(input, variables, each.values), each::test))
                .toList();
        // A condition that reads history is asked again about kept rows, and may read any of their fields.
        boolean keepsAll =
                givesAllRows || tests.stream().anyMatch(test -> test.values().readsHistory(test.variable()));
        Stream<String> kept = keepsAll
                ? input.fields().stream().map(Field::name)
                : Stream.concat(keys.stream(), values().flatMap(value -> value.reads(input)));
        Copier copier = new Copier(
                output,
                input,
                measured.schema(),
                measureFields.stream().map(Field::name).collect(Collectors.toSet()));
        return new PatternDefinition(
                variables.automaton(),
                tests,
                rules,
                measured,
                output,
                () -> copier,
                kept.distinct().toList(),
                toString());
    }

    /** Journals store this text, so it is never reworded. */
    @Override
    public String toString() {
        return String.join(", ", clauses);
    }

    private Stream<MatchValueSpec> values() {
        return Stream.concat(measures.stream(), conditions.stream().flatMap(each -> each.values.stream()));
    }

    private RowPatternSpec defined(String variable, PairPredicate test, Object code, List<MatchValueSpec> values) {
        RowPatternSpec next =
                new RowPatternSpec(this, "define " + variable + (values.isEmpty() ? "" : " by " + values));
        next.conditions.add(new Defined(variables.automaton().variable(variable), test, code, values));
        return next;
    }

    private RowPatternSpec giving(String clause, MatchRules.Rows rows) {
        return ruled(
                clause, new MatchRules(rows, rules.skip(), rules.skipTo(), rules.withinNs(), rules.showsTimeouts()));
    }

    private RowPatternSpec skipping(String clause, MatchRules.Skip skip, long to) {
        return ruled(clause, new MatchRules(rules.rows(), skip, to, rules.withinNs(), rules.showsTimeouts()));
    }

    private RowPatternSpec ruled(String clause, MatchRules changed) {
        RowPatternSpec next = new RowPatternSpec(this, clause);
        next.rules = changed;
        return next;
    }
}
