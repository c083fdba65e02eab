package io.millrace.operators.internal.automaton;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.aggregate.Computation;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * All that a step of pattern matching computes, whichever front end wrote it. Immutable.
 *
 * @param conditions a variable with none takes any row
 * @param results fill a result from the match's last row, or the current one, and the measures. For an unmatched row those are all NULL.
 * @param kept the fields of the input that are read after a row has arrived
 * @param text its definition, which journals store
 */
public record PatternDefinition(
        Automaton automaton,
        List<Condition> conditions,
        MatchRules rules,
        MatchFields measures,
        Schema output,
        Supplier<RowCombiner> results,
        List<String> kept,
        String text) {
    /** Tests a row, beside the values of its partial match. Those count the row as one of this variable already. */
    public record Condition(int variable, MatchFields values, Supplier<PairPredicate> tests) {}

    public PatternDefinition {
        if (rules.showsTimeouts() && rules.withinNs() == MatchRules.NO_BOUND) {
            throw new IllegalArgumentException(
                    "the pattern shows timeouts, and has no bound on time: give it one with WITHIN");
        }
        if (rules.rows() == MatchRules.Rows.ALL_AND_UNMATCHED && automaton.hasExclusions()) {
            throw new IllegalArgumentException(
                    "a pattern that gives its unmatched rows can't exclude others with {- -}: leave one of the two out");
        }
        if (rules.skip() == MatchRules.Skip.TO_FIRST && (automaton.firstVariables() & ~rules.skipTo()) == 0) {
            throw new IllegalArgumentException(
                    "the search is to go on at each match's own first row, and would find that match for ever:"
                            + " skip to the next row, or to a later variable");
        }
        if (conditions.stream().map(Condition::variable).distinct().count() < conditions.size()) {
            throw new IllegalArgumentException("a variable of the pattern has two conditions: make them one");
        }
        conditions.forEach(condition -> check(automaton.variables().get(condition.variable), condition.values));
    }

    /** How many rows before a match's first are read. */
    public int rowsBack() {
        return Stream.concat(Stream.of(measures), conditions.stream().map(Condition::values))
                .mapToInt(MatchFields::rowsBack)
                .max()
                .orElse(0);
    }

    public boolean numbersMatches() {
        return measures.has(MatchFields.Kind.MATCH_NUMBER);
    }

    /** Whether a match is given whatever becomes of those that began before it. */
    public boolean hasIndependentMatches() {
        return rules.skip() == MatchRules.Skip.TO_NEXT_ROW
                && rules.rows() != MatchRules.Rows.ALL_AND_UNMATCHED
                && !numbersMatches();
    }

    /** Why a match can't be the answer to its own last row; empty if it can, as far as that is known without the rows. */
    public Optional<String> obstacleToAnswering() {
        if (rules.rows() != MatchRules.Rows.ONE) {
            return Optional.of("it gives all rows of a match: give one row for each");
        }
        if (automaton.hasGreedyEnd()) {
            return Optional.of("its end is greedy or optional, so only a later row would tell that a match is over:"
                    + " end it with a plain variable or a reluctant quantifier");
        }
        return rules.skip() == MatchRules.Skip.PAST_LAST_ROW || hasIndependentMatches()
                ? Optional.empty()
                : Optional.of(
                        "a match would wait for those that it overlaps: skip past the last row, or to the next row with no match number");
    }

    /** The refusal of aggregates in a condition whose state is no fixed number of words. */
    public static IllegalArgumentException tooLargeToCopy(String calls) {
        return new OversizedConditionException("a pattern's condition has " + calls
                + ", and can't keep text or each value for every partial match: count, add up or compare numbers there,"
                + " with a CAST for those that come as text, or make it a measure and filter on that");
    }

    private static void check(String variable, MatchFields values) {
        values.totals().stream()
                .flatMap(totals -> totals.grouping().aggregates().stream())
                .filter(aggregate -> aggregate.computation().footprint() != Computation.Footprint.BOUNDED)
                .findFirst()
                .ifPresent(aggregate -> {
                    throw tooLargeToCopy(aggregate.toString());
                });
        if (values.cells().stream().anyMatch(cell -> cell.row().isFinal())
                || values.totals().stream().anyMatch(MatchFields.Totals::isFinal)) {
            throw new IllegalArgumentException("the condition of " + variable
                    + " reads a final value, and sees only the rows so far: read the running one");
        }
        if (values.cells().stream()
                .anyMatch(cell ->
                        cell.kind() == MatchFields.Kind.CLASSIFIER && cell.row().back() > 0)) {
            throw new IllegalArgumentException("the condition of " + variable
                    + " reads the classifier of a row before another: read that of the match's last row, at an offset");
        }
        if (values.has(MatchFields.Kind.MATCH_NUMBER)
                || values.has(MatchFields.Kind.TIMED_OUT)
                || values.has(MatchFields.Kind.TIME)) {
            throw new IllegalArgumentException(
                    "the condition of " + variable
                            + " reads a match's number, time or timeout, which are known only once it has ended: make that a measure");
        }
    }
}
