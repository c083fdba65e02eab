package io.millrace.operators.reference;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.MatchValue;
import io.millrace.operators.MatchValues;
import io.millrace.operators.RowPattern;
import io.millrace.operators.internal.automaton.RowPatternSpec;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.patternreference.MatchReading;
import io.millrace.patternreference.PatternAnswer;
import io.millrace.patternreference.PatternCase;
import io.millrace.patternreference.PatternRow;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random patterns against backtracking. A run with restores and other partitions has to give all that an undisturbed one does, in the same order. */
class PatternTest {
    private static final int CASES_OF_SEED = 500;
    private static final Schema ROW =
            Schema.builder().int64("serial").string("k").int64("x").build();
    private static final LongField X = ROW.longField("x");

    private final StepCompiler compiler = new StepCompiler();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void givesWhatBacktrackingDoes(int seed) throws IOException {
        Random random = new Random(seed);
        int compared = 0;
        int results = 0;
        try (PagePool pool = new PagePool(1L << 30)) {
            for (int i = 0; i < CASES_OF_SEED; i++) {
                PatternCase query = PatternCase.any(random, true);
                List<PatternRow> rows = PatternRow.stream(random, 4, 14);
                Optional<PatternAnswer> answer = PatternAnswer.of(query, rows);
                Optional<PatternSpec> spec = specOf(query, StateTtl.FOREVER_NS);
                if (answer.isPresent() && spec.isPresent()) {
                    compare(query, setup(spec.get(), rows, pool, random), inputsOf(rows, random), answer.get());
                    compared++;
                    results += answer.get().rows().size();
                }
            }
        }
        assertThat(compared).isGreaterThan(CASES_OF_SEED * 9 / 10);
        assertThat(results).isGreaterThan(5 * compared);
    }

    @Test
    void freesAllOfAKeyOnceItsTimeIsOver() {
        Random random = new Random(7);
        try (PagePool pool = new PagePool(1L << 30)) {
            for (int i = 0; i < 200; i++) {
                PatternCase query = PatternCase.any(random, true);
                List<PatternRow> rows = PatternRow.stream(random, 4, 14);
                specOf(query, 3 * Feed.SECOND_NS).ifPresent(spec -> {
                    try (Rig rig = new Rig(setup(spec, rows, pool, random), 1)) {
                        long emptyBytes = rig.liveBytes();
                        inputsOf(rows, random).forEach(rig::take);
                        rig.take(new Input.Mark(Input.Side.LEFT, Feed.AFTER_ALL_NS));

                        assertThat(rig.keys()).as(query.sql()).isEmpty();
                        assertThat(rig.liveBytes()).as(query.sql()).isEqualTo(emptyBytes);
                    }
                });
            }
        }
    }

    /** Most of these rows begin no search, and their keys are kept apart from the others. */
    @Test
    void aRowIsLateIfItIsBeforeItsKeysLastOrAWholeBoundBehind() throws IOException {
        Random random = new Random(8);
        RowPatternSpec pattern = (RowPatternSpec)
                RowPattern.of("A").define("A", row -> row.getOr(X, 0) == 4).within(Duration.ofSeconds(5));
        PatternSpec spec = new PatternSpec(
                new KeySelector(ROW, List.of("k")), pattern.over(ROW, List.of("k")), StateTtl.FOREVER_NS, true);
        try (PagePool pool = new PagePool(1L << 30)) {
            for (int i = 0; i < 50; i++) {
                List<PatternRow> rows = PatternRow.stream(random, 8, 40);
                List<Input> inputs = new ArrayList<>();
                List<Output> late = new ArrayList<>();
                Map<String, Long> lastNs = new HashMap<>();
                for (PatternRow row : rows) {
                    long markNs = (row.second() - 9) * Feed.SECOND_NS;
                    long timeNs = markNs + (2 - random.nextInt(8)) * Feed.SECOND_NS;
                    inputs.add(new Input.Mark(Input.Side.LEFT, markNs));
                    inputs.add(new Input.Event(Input.Side.LEFT, timeNs, row.id(), List.of(row.key()), null));
                    if (timeNs < lastNs.getOrDefault(row.key(), Long.MIN_VALUE)
                            || timeNs + 5 * Feed.SECOND_NS <= markNs) {
                        late.add(new Output.Late(Input.Side.LEFT, row.id(), timeNs));
                    } else {
                        lastNs.put(row.key(), timeNs);
                    }
                }
                assertThat(run(setup(spec, rows, pool, random), inputs, i % 5 > 0))
                        .filteredOn(Output.Late.class::isInstance)
                        .isEqualTo(late);
            }
        }
    }

    private void compare(PatternCase query, Rig.Setup setup, List<Input> feed, PatternAnswer answer)
            throws IOException {
        List<Input> inputs = Reference.concat(feed, List.of(new Input.Mark(Input.Side.LEFT, Long.MAX_VALUE)));
        List<Output> outputs = run(setup, inputs, false);
        List<List<Object>> results = new ArrayList<>();
        long passedNs = Long.MIN_VALUE;
        for (Output output : outputs) {
            if (output instanceof Output.Passed passed) {
                passedNs = Math.max(passedNs, passed.watermarkNs());
            } else if (output instanceof Output.Result result) {
                assertThat(result.timeNs())
                        .as("a result's time, of %s", query.sql())
                        .isGreaterThanOrEqualTo(passedNs);
                results.add(result.values()
                        .subList(0, result.values().size() - (query.per() == PatternCase.Per.ONE ? 0 : 1)));
            }
        }

        assertThat(PatternAnswer.sorted(results))
                .as("%s over %s", query.sql(), setup.rows())
                .isEqualTo(answer.rows());
        assertThat(outputs)
                .as(query.sql())
                .filteredOn(Output.Bad.class::isInstance)
                .hasSize(answer.badSkips());
        assertThat(passedNs).isEqualTo(Long.MAX_VALUE);
        assertThat(run(setup, inputs, true)).as("with breaks, %s", query.sql()).isEqualTo(outputs);
    }

    private static List<Output> run(Rig.Setup setup, List<Input> inputs, boolean hasBreaks) throws IOException {
        List<Output> outputs = new ArrayList<>();
        int restoreAt = hasBreaks ? setup.random().nextInt(inputs.size()) : -1;
        int reloadAt = hasBreaks ? setup.random().nextInt(inputs.size()) : -1;
        Rig rig = new Rig(setup, 1);
        for (int i = 0; i < inputs.size(); i++) {
            if (i == reloadAt) {
                try (Rig old = rig) {
                    rig = old.reload(3);
                }
            }
            if (i == restoreAt) {
                try (Rig old = rig) {
                    rig = Rig.restore(setup, old.freeze());
                }
            }
            outputs.addAll(rig.take(inputs.get(i)));
        }
        rig.close();
        return outputs;
    }

    private Rig.Setup setup(PatternSpec spec, List<PatternRow> rows, PagePool pool, Random random) {
        List<FlatRow> filled = rows.stream()
                .map(row -> FlatRow.allocate(ROW, 1024)
                        .set(ROW.longField("serial"), row.id())
                        .set(ROW.stringField("k"), row.key())
                        .setValue(X, row.x()))
                .toList();
        return new Rig.Setup(spec, filled, compiler, Rig.Code.SHARED, pool, random);
    }

    /** Times begin before 1970. */
    private static List<Input> inputsOf(List<PatternRow> rows, Random random) {
        List<Input> inputs = new ArrayList<>();
        for (PatternRow row : rows) {
            long timeNs = (row.second() - 5) * Feed.SECOND_NS;
            if (random.nextInt(3) == 0) {
                inputs.add(new Input.Mark(Input.Side.LEFT, timeNs));
            }
            inputs.add(new Input.Event(Input.Side.LEFT, timeNs, row.id(), List.of(row.key()), null));
        }
        return inputs;
    }

    /** Empty for a pattern that would skip to each match's first row, which is refused. */
    private static Optional<PatternSpec> specOf(PatternCase query, long ttlNs) {
        RowPattern pattern = RowPattern.of(query.pattern().toString())
                .subset(PatternCase.SUBSET, query.subset().toArray(String[]::new));
        for (Map.Entry<String, PatternCase.Threshold> condition :
                query.conditions().entrySet()) {
            pattern = defined(pattern, condition.getKey(), condition.getValue());
        }
        for (int i = 0; i < query.measures().size(); i++) {
            pattern = pattern.measures(valueOf(query.measures().get(i)).as("m" + i));
        }
        pattern = switch (query.per()) {
            case ONE -> pattern;
            case ALL -> pattern.allRows();
            case OMIT_EMPTY -> pattern.allRowsOmittingEmptyMatches();
            case WITH_UNMATCHED -> pattern.allRowsWithUnmatched();
        };
        pattern = switch (query.after()) {
            case PAST_LAST_ROW -> pattern;
            case TO_NEXT_ROW -> pattern.skipToNextRow();
            case TO_FIRST -> pattern.skipToFirst(query.skipTo());
            case TO_LAST -> pattern.skipToLast(query.skipTo());
        };
        pattern = query.withinSeconds() == 0 ? pattern : pattern.within(Duration.ofSeconds(query.withinSeconds()));
        RowPatternSpec whole = (RowPatternSpec) (query.showsTimeouts() ? pattern.showTimeouts() : pattern);
        try {
            return Optional.of(
                    new PatternSpec(new KeySelector(ROW, List.of("k")), whole.over(ROW, List.of("k")), ttlNs, true));
        } catch (IllegalArgumentException refusal) {
            assertThat(refusal).hasMessageContaining("own first row");
            return Optional.empty();
        }
    }

    private static RowPattern defined(RowPattern pattern, String variable, PatternCase.Threshold test) {
        if (test.reading() == null) {
            return pattern.define(variable, row -> test.holds((Long) row.value(X), null));
        }
        MatchValue value = valueOf(test.reading()).as("read");
        LongField read = MatchValues.schemaOf(ROW, value).longField("read");
        return pattern.define(
                variable, (row, values) -> test.holds((Long) row.value(X), (Long) values.value(read)), value);
    }

    private static MatchValue valueOf(MatchReading reading) {
        String variable = reading.variable();
        String field = reading.of() == MatchReading.Of.FIRST || reading.of() == MatchReading.Of.LAST ? "x" : "serial";
        Function<Aggregate, MatchValue> total =
                aggregate -> variable.isEmpty() ? MatchValues.of(aggregate) : MatchValues.of(variable, aggregate);
        UnaryOperator<MatchValue> moved =
                value -> value.offset(reading.offset()).back(reading.back());
        MatchValue value = switch (reading.of()) {
            case FIRST, FIRST_ID ->
                moved.apply(variable.isEmpty() ? MatchValues.first(field) : MatchValues.first(variable, field));
            case LAST, LAST_ID ->
                moved.apply(variable.isEmpty() ? MatchValues.last(field) : MatchValues.last(variable, field));
            case SUM -> total.apply(Aggregates.sum("x"));
            case MAX -> total.apply(Aggregates.max("x"));
            case COUNT -> total.apply(Aggregates.count());
            case CLASSIFIER -> MatchValues.classifier();
            case MATCH_NUMBER -> MatchValues.matchNumber();
            case TIMED_OUT -> MatchValues.timedOut();
        };
        return reading.isFinal() ? value.ofWholeMatch() : value;
    }
}
