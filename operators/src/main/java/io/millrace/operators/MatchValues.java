package io.millrace.operators;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.automaton.MatchFields;
import io.millrace.operators.internal.automaton.MatchValueSpec;
import io.millrace.row.Schema;

/** The values that a {@link RowPattern} can read. A variable may be a subset. A value of a row that is not there is NULL. */
public final class MatchValues {
    private MatchValues() {}

    /** A field of the match's first row, named {@code first_} and the field. */
    public static MatchValue first(String field) {
        return MatchValueSpec.ofRow("first_" + field, MatchFields.Kind.FIELD, null, true, field);
    }

    /** A field of a variable's first row, named {@code first_} and the field. */
    public static MatchValue first(String variable, String field) {
        return MatchValueSpec.ofRow("first_" + field, MatchFields.Kind.FIELD, variable, true, field);
    }

    /** A field of the match's last row so far, named {@code last_} and the field. */
    public static MatchValue last(String field) {
        return MatchValueSpec.ofRow("last_" + field, MatchFields.Kind.FIELD, null, false, field);
    }

    /** A field of a variable's last row so far, named {@code last_} and the field. */
    public static MatchValue last(String variable, String field) {
        return MatchValueSpec.ofRow("last_" + field, MatchFields.Kind.FIELD, variable, false, field);
    }

    /** A field of the key's row before the current one, in the match or not, named {@code previous_} and the field. */
    public static MatchValue previous(String field) {
        return last(field).back(1).as("previous_" + field);
    }

    /** An aggregate over the match's rows so far. In a condition it has to be of numbers or times, and keep no list of them. */
    public static MatchValue of(Aggregate aggregate) {
        return MatchValueSpec.ofAggregate(null, (AggregateSpec) aggregate);
    }

    /** An aggregate over a variable's rows so far. */
    public static MatchValue of(String variable, Aggregate aggregate) {
        return MatchValueSpec.ofAggregate(variable, (AggregateSpec) aggregate);
    }

    /** The name of the current row's variable, as the STRING {@code classifier}. */
    public static MatchValue classifier() {
        return MatchValueSpec.ofRow("classifier", MatchFields.Kind.CLASSIFIER, null, false, "");
    }

    /** The match's number among its key's, from 1, as the BIGINT {@code match_number}. It is NULL for a timeout. */
    public static MatchValue matchNumber() {
        return MatchValueSpec.ofRow("match_number", MatchFields.Kind.MATCH_NUMBER, null, false, "");
    }

    /** Whether this is a partial match whose time ran out, as the BOOLEAN {@code timed_out}. */
    public static MatchValue timedOut() {
        return MatchValueSpec.ofRow("timed_out", MatchFields.Kind.TIMED_OUT, null, false, "");
    }

    /** The result's own time, as the TIMESTAMP {@code match_time}: that of the current row, or the moment of a timeout. */
    public static MatchValue matchTime() {
        return MatchValueSpec.ofRow("match_time", MatchFields.Kind.TIME, null, false, "");
    }

    /** The schema of the row in which a condition gets these values, for rows of this input. Take the condition's handles from it. */
    public static Schema schemaOf(Schema input, MatchValue... values) {
        return MatchValueSpec.schemaOf(input, MatchValueSpec.allOf(values));
    }
}
