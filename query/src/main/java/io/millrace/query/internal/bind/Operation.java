package io.millrace.query.internal.bind;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.UserCall;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link Term} does with its arguments. Equal operations on the same arguments give the same value. */
public sealed interface Operation {

    /** Reads a field of the input. */
    record Input(Field field) implements Operation {}

    /** Reads a field of the current row by position, whatever term that holds. */
    record Position(int index) implements Operation {}

    /** Reads a field of a join's right row. */
    record RightInput(Field field) implements Operation {}

    /** A Boolean, Long (a TIMESTAMP's too), Double, BigDecimal or String; null for NULL. */
    record Constant(@Nullable Object value) implements Operation {}

    /**
     * A Java expression over up to ten arguments, and NULL if any of them is. It holds none of the user's text.
     *
     * <pre>
     * $0   the first argument: a boolean, long, double or Text
     * #0   the first argument, a BIGINT or DECIMAL, as "high bits, low bits, scale"
     * ?0   whether the first argument, a number, is zero
     * &#64;    the index of this term's SQL, for an error message
     * ~    this term's own {@link CallSite}, which can also make the result NULL
     * </pre>
     *
     * A wide DECIMAL's formula gives its low bits, and leaves the rest in {@code exact.high()}. The Text of a JSON result must
     * say that it is JSON, and that of a STRING that it is not.
     *
     * @param nullIf a further condition under which it is NULL, or an empty string
     * @param forgiving whether a failure gives NULL
     * @param high the high bits of a DECIMAL past 18 digits, once {@code java} has given the low ones
     */
    record Formula(String java, String nullIf, CallSite.@Nullable Maker site, boolean forgiving, String high)
            implements Operation {
        public Formula(String java, String nullIf, CallSite.@Nullable Maker site, boolean forgiving) {
            this(java, nullIf, site, forgiving, "exact.high()");
        }

        public Formula(String java, String nullIf) {
            this(java, nullIf, null, false);
        }

        /** Whether it has a site or an error message, by which it could refuse its arguments. */
        public boolean hasErrorsOfItsOwn() {
            return site != null || java.contains("@");
        }
    }

    /** A call of a user's function, which gets NULL arguments too. Its site is a {@link UserCall}. */
    record UserFunction(CallSite.Maker site, Schema arguments, Schema result) implements Operation {}

    /** AND or OR of two arguments. The second is not evaluated if the first is {@code decisive}: false for AND. */
    record Logic(boolean decisive) implements Operation {}

    /** Whether the argument is NULL. */
    record IsNull() implements Operation {}

    /** The parts of a choice, each of two arguments, of which the second is evaluated only if it is needed. */
    enum Choice implements Operation {
        /** A branch, which is taken if its condition is TRUE, and then has the second's value. */
        WHEN,
        /** The first of two groups of branches in which one is taken. */
        BRANCHES,
        /** The branches' value or, if none is taken, the second's. */
        CASE,
        /** The first's value or, if that is NULL, the second's. */
        COALESCE
    }

    /** An aggregate of its arguments over a group. */
    record Aggregation(AggregateRecipe recipe) implements Operation {}

    /** The start or the end of the window, by its field in the window's result. */
    record WindowBound(String field) implements Operation {}

    /**
     * A value that no expression can compute from one row, such as {@code lag(x)}. An earlier step adds it to the row.
     */
    sealed interface Supplied extends Operation {
        /** Its PARTITION BY keys, which are among its term's arguments. */
        default List<Term> keys() {
            return List.of();
        }

        /** Whether it has to see its rows in order of their time. */
        default boolean isByTime() {
            return false;
        }
    }

    /** Values from a row's entry in the sequence: the job's clock, and a seed for {@code rand()}. */
    enum Stamp implements Supplied {
        CLOCK,
        SEED
    }

    /**
     * An aggregate over a key's rows so far: those in a span, or else all.
     *
     * @param peerKeys where later rows of the same time count too, what else they have to share; else null
     */
    record Over(
            AggregateRecipe recipe,
            List<Term> values,
            List<Term> keys,
            AggregateSpec.@Nullable Span span,
            boolean isByTime,
            @Nullable List<Term> peerKeys)
            implements Supplied {}

    /** The value from this many remembered rows before. A row is remembered if {@code remembers} is true for it. */
    record Lag(Term value, Term remembers, int rows, List<Term> keys, boolean isByTime) implements Supplied {}

    /** Values that each row of a key computes anew from its {@link Previous} ones. The first is the result. */
    record Recurrence(List<Term> previous, List<Term> next, List<Term> keys, boolean isByTime) implements Supplied {}

    /**
     * A row's place among its key's rows in some order, from 1.
     *
     * @param isInWindow whether the keys include a window's bound
     * @param followsTime whether the order is just the stream's time, ascending
     * @param latestFirst whether a row goes before the earlier ones that it ties with
     */
    record Rank(
            List<Term> keys,
            List<SortKey> order,
            boolean isInWindow,
            boolean isByTime,
            boolean followsTime,
            boolean latestFirst)
            implements Supplied {
        /** Whether a count of the rows as they come could never stand in for it. */
        public boolean needsSorting() {
            return isInWindow || order.get(0).descending();
        }
    }

    /** One entry of a {@link Rank}'s ORDER BY. */
    record SortKey(Term value, boolean descending, boolean nullsFirst) {}

    /** One of a {@link Recurrence}'s values as the key's last row left it; NULL at first. */
    record Previous(Object owner, int slot) implements Operation {}

    /**
     * The names of the arguments that are TRUE, as a JSON array. It has a step of its own, so that a row's hits count once however often it is read.
     *
     * @param conditions each argument's SQL
     */
    record Rules(List<String> names, List<String> conditions) implements Supplied {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Rules that && names.equals(that.names);
        }

        @Override
        public int hashCode() {
            return names.hashCode();
        }
    }

    /** Each element of an array in turn, in a row of its own. Arrays with the same number are unnested side by side. */
    record Unnest(int number) implements Supplied {}
}
