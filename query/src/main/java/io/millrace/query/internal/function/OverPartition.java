package io.millrace.query.internal.function;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.Comparisons;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.DurationText;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Over;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call's bound OVER clause: its partition keys, condition, frame and order.
 *
 * @param when null if every row counts
 * @param span how far back the frame reaches; null for no bound
 * @param isByTime whether it counts rows in the order of the stream's time
 * @param peerKeys where an aggregate's frame holds later rows of the same time, what else those have to share; else null
 * @param missesTies whether an aggregate's frame should hold later ties, which no row waits for
 * @param checks terms that fail a row which is out of the stated order, to compute before the function
 */
public record OverPartition(
        List<Term> keys,
        @Nullable Term when,
        AggregateSpec.@Nullable Span span,
        boolean ordered,
        boolean isByTime,
        @Nullable List<Term> peerKeys,
        boolean missesTies,
        List<Term> checks) {

    static OverPartition of(FunctionCall call) {
        Over over = call.syntax().modifiers().over();
        Binder binder = call.binder();
        if (over == null) {
            return new OverPartition(groupKeys(call), null, null, false, false, null, false, List.of());
        }
        noteWindowNames(call, over);
        if (!over.order().isEmpty() && over.order().get(0).descending()) {
            throw ValidationException.unsupported(
                    over.order().get(0).expression().span(),
                    "DESC in OVER",
                    "each row is answered as it comes; for the greatest or the latest rows, filter on row_number() or use last_value");
        }
        List<Term> keys = over.keys().isEmpty() && over.order().isEmpty() && over.condition() != null
                ? groupKeys(call)
                : over.keys().stream().map(binder::value).distinct().toList();
        Term when = over.condition() == null ? null : binder.condition(over.condition(), "WHEN");
        List<Operand> order = over.order().stream()
                .map(entry -> binder.operand(entry.expression()))
                .toList();
        boolean byTime = !order.isEmpty() && isTime(order.get(0).term(), binder);
        AggregateSpec.Span span = over.frame() == null ? null : span(call, over.frame(), order, byTime);
        if (span != null && over.condition() != null) {
            throw new ValidationException(over.condition().span(), "a frame takes no WHEN: use FILTER (WHERE ...)");
        }
        boolean follows = order.size() == (byTime ? 1 : 0);
        boolean ofWindow = binder.scope().windowed() && seesResults(binder.scope());
        boolean isStreamTime = byTime && call.terms().timeOffsetNs(order.get(0).term()) != null;
        boolean waits = byTime && waitsFor(order.get(0).term(), binder);
        // One window gives one result for each group.
        boolean canTie =
                isStreamTime && !(ofWindow && keys.containsAll(binder.scope().keys()));
        boolean isRange = (over.frame() == null || !over.frame().countsRows())
                && !call.terms().guards().commits();
        return new OverPartition(
                keys,
                when,
                span,
                !order.isEmpty(),
                waits,
                canTie && isRange ? order.stream().skip(1).map(Operand::term).toList() : null,
                isRange && !byTime && !order.isEmpty(),
                follows ? List.of() : List.of(orderCheck(call, over, order, byTime, waits, keys)));
    }

    /** The terms that fail a row which is out of the order of this call's OVER. */
    public static List<Term> checksOf(FunctionCall call) {
        return of(call).checks;
    }

    static void noteWindowNames(FunctionCall call, Over over) {
        call.terms()
                .noteReference(
                        call.span(),
                        over.texts().stream()
                                .filter(text -> text.start() < call.span().start()
                                        || text.start() >= call.span().end())
                                .toList());
    }

    /** Whether rows have to wait to be in order of this time. A window's results come in order already. */
    static boolean waitsFor(Term time, Binder binder) {
        return binder.terms().timeOffsetNs(time) != null && !(binder.scope().windowed() && seesResults(binder.scope()));
    }

    /** All the terms that a function over this partition reads: its values, keys, condition and checks. */
    List<Term> reads(List<Term> values) {
        return Stream.of(values.stream(), keys.stream(), Stream.ofNullable(when), checks.stream())
                .flatMap(part -> part)
                .toList();
    }

    /**
     * As in StreamSQL, an analytic function over a group's results is partitioned by the group's keys, unless it has a
     * standard OVER.
     */
    private static List<Term> groupKeys(FunctionCall call) {
        Scope scope = call.binder().scope();
        if (!seesResults(scope) || !call.binder().isAnalytic(call.syntax())) {
            return List.of();
        }
        // A call that could itself be part of a key must bind as it does in that key.
        boolean applies = scope.keys().stream().noneMatch(key -> key.uses(Term.Source.SUPPLIED))
                || IntStream.range(0, call.count())
                        .anyMatch(i -> !(call.syntax().arguments().get(i) instanceof Expr.Star)
                                && call.value(i).uses(Term.Source.AGGREGATE));
        return applies ? List.copyOf(scope.keys()) : List.of();
    }

    private static boolean seesResults(Scope scope) {
        return EnumSet.range(Scope.Place.SELECT, Scope.Place.ORDER_BY).contains(scope.place());
    }

    /** Whether the term is the rows' time. After a window, the input's time field no longer is. */
    static boolean isTime(Term term, Binder binder) {
        Scope scope = binder.scope();
        boolean ofResults = scope.windowed() && seesResults(scope);
        return binder.terms().isTime(term) && !(ofResults && term.uses(Term.Source.INPUT));
    }

    private static AggregateSpec.@Nullable Span span(
            FunctionCall call, Over.Frame frame, List<Operand> order, boolean byTime) {
        Expr reach = frame.reach();
        if (reach == null) {
            return null;
        }
        String count = reach instanceof Expr.Literal literal && literal.kind() == Expr.LiteralKind.NUMBER
                ? literal.text()
                : "";
        if (frame.countsRows()) {
            if (!count.matches("\\d{1,9}")) {
                throw new ValidationException(
                        reach.span(),
                        "ROWS counts rows: give a whole number of up to 9 digits, or use RANGE for a length of time");
            }
            return new AggregateSpec.Span(null, Integer.parseInt(count) + 1);
        }
        Term time = order.isEmpty() ? null : order.get(0).term();
        if (time != null && (!byTime || call.terms().timeOffsetNs(time) == null)) {
            throw new ValidationException(
                    order.get(0).span(),
                    "RANGE goes forwards by the stream's time, and "
                            + order.get(0).span().brief()
                            + " is not that: name the time field in WITH (TIMESTAMP='ts'), or order a window's results by its end");
        }
        TimeUnit unit = time == null ? null : call.terms().epochUnit(time);
        if (!count.isEmpty() && !count.equals("0") && unit == null) {
            throw new ValidationException(
                    reach.span(), count + " has no unit: write RANGE INTERVAL '5' MINUTE PRECEDING");
        }
        Duration length = count.isEmpty() || unit == null
                ? DurationText.of(reach, "the frame")
                : DurationText.inUnits(reach, unit);
        return new AggregateSpec.Span(length, 0);
    }

    /**
     * A term that fails a row which arrives out of ORDER BY order. Only the stream's own time may go back, since its
     * disorder is known. Its value is whether the row ties with the one before.
     */
    private static Term orderCheck(
            FunctionCall call, Over over, List<Operand> order, boolean byTime, boolean waits, List<Term> keys) {
        Terms terms = call.terms();
        Comparisons comparisons = call.binder().comparisons();
        Span span = call.span();
        List<Boolean> directions =
                over.order().stream().map(Select.Ordering::descending).toList();
        RecurrenceBuilder recurrence = new RecurrenceBuilder(
                call,
                new OverPartition(keys, null, null, true, waits, null, false, List.of()),
                directions,
                order.stream().map(Operand::term).toList());
        Term result = recurrence.slot(FieldType.BOOLEAN);
        Term goesBack = terms.truth(false, span);
        List<Term> equalities = new ArrayList<>();
        for (int i = order.size() - 1; i >= 0; i--) {
            Operand value = order.get(i);
            Operand last = new Operand(recurrence.slot(value.term().type()), value.span());
            recurrence.set(last.term(), terms.coalesce(List.of(value.term(), last.term()), span));
            Term isEqual = comparisons.apply(value, BinaryOperator.EQUAL, last, span);
            equalities.add(isEqual);
            Term tied = terms.all(List.of(isEqual, goesBack), span);
            Term before = comparisons.apply(
                    value, directions.get(i) ? BinaryOperator.GREATER : BinaryOperator.LESS, last, span);
            goesBack = i == 0 && byTime ? tied : terms.any(List.of(before, tied), span);
        }
        recurrence.set(
                result,
                call.formula(
                        Binder.CHECKS,
                        "~.inOrder($0) && $1",
                        FieldType.BOOLEAN,
                        goesBack,
                        terms.isTrue(terms.all(equalities, span), span)));
        return recurrence.result();
    }
}
