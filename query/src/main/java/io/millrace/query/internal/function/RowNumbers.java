package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.Binder;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.syntax.Over;
import io.millrace.row.FieldType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code row_number}, which either counts rows as they come or ranks them. */
public final class RowNumbers {
    private RowNumbers() {}

    static Term bind(FunctionCall call) {
        Term rank = rankOf(call);
        boolean ranks = rank != null
                && (((Operation.Rank) rank.operation()).needsSorting()
                        || call.terms().rankBound(rank) != null);
        return rank != null && ranks ? rank : AggregateFunctions.rowNumber(call);
    }

    /** The call as an {@link Operation.Rank}; null if it has no order, has WHEN, or goes on with a count. */
    public static @Nullable Term rankOf(FunctionCall call) {
        Over over = call.syntax().modifiers().over();
        if (over == null
                || over.order().isEmpty()
                || over.condition() != null
                || call.terms().mustCount(call.span())) {
            return null;
        }
        OverPartition.noteWindowNames(call, over);
        Binder binder = call.binder();
        List<Term> keys = over.keys().stream().map(binder::value).distinct().toList();
        List<Operation.SortKey> order = over.order().stream()
                .map(entry ->
                        new Operation.SortKey(binder.value(entry.expression()), entry.descending(), entry.nullsFirst()))
                .toList();
        order.forEach(key -> Terms.refuseTokens(key.value(), "ORDER BY", call.span()));
        Operation.SortKey first = order.get(0);
        Operation.SortKey last = order.get(order.size() - 1);
        boolean isInWindow = keys.stream().anyMatch(key -> isWindowBound(key, binder));
        boolean startsWithTime = !first.descending() && OverPartition.isTime(first.value(), binder);
        Operation.Rank rank = new Operation.Rank(
                keys,
                order,
                isInWindow,
                startsWithTime && !isInWindow && OverPartition.waitsFor(first.value(), binder),
                startsWithTime && order.size() == 1,
                last.descending()
                        && (last.value().kind() == FieldType.Kind.TIMESTAMP
                                || call.terms().isTime(last.value())));
        return call.terms()
                .of(
                        rank,
                        FieldType.BIGINT,
                        call.span(),
                        Stream.concat(keys.stream(), order.stream().map(Operation.SortKey::value))
                                .toList());
    }

    /** A window's rows have its last instant as their time, so neither bound is that time itself. */
    private static boolean isWindowBound(Term key, Binder binder) {
        Long offsetNs = binder.terms().timeOffsetNs(key);
        return offsetNs != null && offsetNs != 0 && OverPartition.isTime(key, binder);
    }
}
