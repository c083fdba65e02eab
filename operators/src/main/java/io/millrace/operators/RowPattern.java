package io.millrace.operators;

import io.millrace.operators.internal.automaton.RowPatternSpec;
import java.time.Duration;

/**
 * A sequence of rows to look for within each key, as in SQL's {@code MATCH_RECOGNIZE}. Each method gives a new pattern. It is immutable, and its
 * conditions run on the threads of the step that matches it. Only Millrace implements this interface.
 */
public interface RowPattern {
    /**
     * A pattern such as {@code "small{3,} large"}: variables, with {@code * + ? {n,m}} and their reluctant forms, groups, {@code |},
     * {@code PERMUTE(a, b)} and {@code {- a -}}. A variable with no condition takes any row.
     *
     * @throws IllegalArgumentException if the text is no pattern
     */
    static RowPattern of(String pattern) {
        return new RowPatternSpec(pattern);
    }

    /** Gives a variable its condition, which must depend on the row alone. An exception makes a bad row. */
    RowPattern define(String variable, RowPredicate condition);

    /**
     * Gives a variable a condition on the row and on these values of the match so far, which count the row as the variable's already. The second
     * row has {@linkplain MatchValues#schemaOf their schema}. The condition may be asked about a row again, and must answer the same.
     */
    RowPattern define(String variable, PairPredicate condition, MatchValue... values);

    /** Names the rows of several variables together, for values and for skipping. */
    RowPattern subset(String name, String... variables);

    /** Adds fields to each result, after the key's. */
    RowPattern measures(MatchValue... values);

    /** Takes only matches whose last row is less than this after their first. That also frees partial matches. */
    RowPattern within(Duration time);

    /** Also gives each partial match whose time runs out, which changes no other result. {@link MatchValues#timedOut} tells them apart. */
    RowPattern showTimeouts();

    /** Gives a result for each row of a match, with the row's other fields after the measures. By default a match gives one. */
    RowPattern allRows();

    /** Like {@link #allRows}, but an empty match gives no result. */
    RowPattern allRowsOmittingEmptyMatches();

    /** Like {@link #allRows}, and also gives each row that is in no match, with NULL for its measures. */
    RowPattern allRowsWithUnmatched();

    /** Looks for the next match from a match's second row, so that matches overlap. By default the search goes on after its last. */
    RowPattern skipToNextRow();

    /** Looks for the next match from the first row of this variable. */
    RowPattern skipToFirst(String variable);

    /** Looks for the next match from the last row of this variable. */
    RowPattern skipToLast(String variable);
}
