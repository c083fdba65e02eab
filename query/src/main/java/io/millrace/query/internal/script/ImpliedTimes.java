package io.millrace.query.internal.script;

import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the time that each of Flink's windows, or a pattern's ORDER BY, names back through views and subqueries. Where it ends at a column of an input that
 * states no time, or at {@code PROCTIME()}, that becomes the input's time. It is filled while its script is checked, and only read after that.
 */
public final class ImpliedTimes {
    private final CheckedScript script;
    private final Set<Expr> onProcessingTime = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Whether nothing but one window can depend on the first input's time. */
    private boolean hasOneUse;

    private boolean onlyOrders;

    ImpliedTimes(CheckedScript script) {
        this.script = script;
    }

    /** Whether the time that a window names stands for {@code PROCTIME()}. */
    public boolean isProcessingTime(Expr time) {
        return onProcessingTime.contains(time);
    }

    /** Whether an input's time is a number with no unit that only orders a pattern's rows. It is then no time, and that order is checked. */
    public boolean isPlainOrder(InputDeclaration input, Schema schema) {
        return onlyOrders
                && input.hasImpliedTime()
                && input.options().firstOfEventTime(QueryOptions.Key.TIMESTAMP).isEmpty()
                && input.options().positive(QueryOptions.Key.STATETTL).isEmpty()
                && Optional.ofNullable(input.options().timeField())
                        .flatMap(name -> schema.find(name.text()))
                        .filter(field -> field instanceof LongField
                                || field instanceof DoubleField
                                || field instanceof DecimalField)
                        .isPresent();
    }

    /** Takes all the SELECTs that the results need, in the order in which they are written. */
    void settle(List<Select> selects) {
        List<Select> windows = selects.stream()
                .filter(select ->
                        select.grouping().hasWindow() || select.source().windowing() != null)
                .toList();
        onlyOrders = windows.isEmpty() && selects.stream().noneMatch(this::mayMeasureTime);
        hasOneUse = windows.size() == 1
                && script.outputs().size() == 1
                && script.outputs().get(0).inserts().size() == 1
                && selects.stream()
                        .allMatch(select -> select.additions().isEmpty()
                                && !script.mentionsOf(select).hasAnalytics())
                && selects.stream()
                                .filter(select -> script.queryOf(select.source()) == null)
                                .count()
                        == 1
                && selects.stream()
                        .map(select -> script.queryOf(select.source()))
                        .filter(Objects::nonNull)
                        .allMatch(query -> query.branches().size() == 1)
                && script.outputs().get(0).inserts().get(0).query().branches().size() == 1;
        for (Select select : selects) {
            QueryOptions options = script.optionsOf(select);
            for (Select.Source source : script.mentionsOf(select).sources()) {
                if (source.windowing() != null) {
                    follow(source, FlinkWindows.of(source.windowing(), options).time());
                }
            }
            select.matching().stream()
                    .flatMap(matching -> matching.order().stream().limit(1))
                    .forEach(first -> follow(select.source(), first.expression()));
            if (select.grouping().window() != null && select.source().windowing() == null) {
                follow(
                        select.source(),
                        WindowClause.of(select.grouping().window(), options).time());
            }
        }
    }

    private boolean mayMeasureTime(Select select) {
        return script.optionsOf(select).positive(QueryOptions.Key.STATETTL).isPresent()
                || select.matching()
                        .map(matching -> matching.rules().withinNs() != MatchRules.NO_BOUND)
                        .orElse(!select.additions().isEmpty()
                                || script.mentionsOf(select).hasAnalytics());
    }

    private void follow(Select.Source source, @Nullable Expr time) {
        if (time != null && trace(source, time, List.of(), hasOneUse)) {
            onProcessingTime.add(time);
        }
    }

    /**
     * Traces an expression over a source's own columns, and then these keys into its JSON. Returns whether it is the time of arrival.
     */
    private boolean trace(Select.Source source, Expr value, List<Identifier> keys, boolean isOnlyUse) {
        if (isProctime(value)) {
            readByArrival(source, value.span(), isOnlyUse);
            return true;
        }
        if (!(value instanceof Expr.Name name)) {
            return false;
        }
        List<Identifier> parts = name.parts();
        boolean isQualified = parts.size() > 1
                && source.qualifiers().stream().anyMatch(parts.get(0).text()::equalsIgnoreCase);
        return traceColumn(
                source,
                Stream.concat(parts.stream().skip(isQualified ? 1 : 0), keys.stream())
                        .toList(),
                isOnlyUse);
    }

    private boolean traceColumn(Select.Source source, List<Identifier> path, boolean isOnlyUse) {
        Script.Union query = script.queryOf(source);
        Identifier column = path.get(0);
        if (query == null) {
            InputDeclaration input = script.inputOf(source);
            if (input.computedAs(column).filter(ImpliedTimes::isProctime).isPresent()) {
                readByArrival(source, column.span(), isOnlyUse);
                return true;
            }
            input.implyTime(dotted(column, path));
            return false;
        }
        boolean byArrival = true;
        for (Select select : query.branches()) {
            byArrival &= traceResult(select, query.branches().get(0), path, isOnlyUse && isPlain(select));
        }
        return byArrival;
    }

    /** A union's columns have the names of its first branch. A window's rows have a time of their own. */
    private boolean traceResult(Select select, Select first, List<Identifier> path, boolean isOnlyUse) {
        if (select.grouping().hasWindow()
                || select.source().windowing() != null
                || select.matching().isPresent()) {
            return false;
        }
        int place = IntStream.range(0, first.items().size())
                .filter(i -> isCalled(first.items().get(i), path.get(0)))
                .findFirst()
                .orElse(-1);
        if (place >= 0 && select.items().size() == first.items().size()) {
            Select.Item item = select.items().get(place);
            if (item.alias() != null && !(item.expression() instanceof Expr.Name) && !isProctime(item.expression())) {
                implyAlias(select.source(), dotted(item.alias(), path));
            }
            return trace(select.source(), item.expression(), path.subList(1, path.size()), isOnlyUse);
        }
        return select.items().stream().anyMatch(item -> item.expression() instanceof Expr.Star)
                && traceColumn(select.source(), path, isOnlyUse);
    }

    private void implyAlias(Select.Source source, Identifier alias) {
        Script.Union query = script.queryOf(source);
        if (query == null) {
            script.inputOf(source).implyAlias(alias);
        } else if (query.branches().size() == 1
                && isPlain(query.branches().get(0))
                && !query.branches().get(0).grouping().hasWindow()) {
            implyAlias(query.branches().get(0).source(), alias);
        }
    }

    /** A path with this name in the place of its first. */
    private static Identifier dotted(Identifier first, List<Identifier> path) {
        return new Identifier(
                Stream.concat(Stream.of(first), path.stream().skip(1))
                        .map(Identifier::text)
                        .collect(Collectors.joining(".")),
                path.get(0).span());
    }

    private void readByArrival(Select.Source source, Span span, boolean isOnlyUse) {
        Script.Union query = script.queryOf(source);
        if (query == null) {
            script.inputOf(source).implyProcessingTime(span, isOnlyUse);
        } else {
            query.branches().forEach(select -> readByArrival(select.source(), span, isOnlyUse && isPlain(select)));
        }
    }

    /** Whether it keeps no state, which a time to live could end. */
    private boolean isPlain(Select select) {
        return select.distinct() == null
                && select.grouping().keys().isEmpty()
                && !select.grouping().byAll()
                && !script.mentionsOf(select).hasAggregates();
    }

    private static boolean isCalled(Select.Item item, Identifier column) {
        Identifier name = item.alias() == null && item.expression() instanceof Expr.Name field
                ? field.parts().get(field.parts().size() - 1)
                : item.alias();
        return name != null && name.text().equalsIgnoreCase(column.text());
    }

    private static boolean isProctime(Expr value) {
        return value instanceof Expr.Call call && call.name().lowerCase().equals("proctime");
    }
}
