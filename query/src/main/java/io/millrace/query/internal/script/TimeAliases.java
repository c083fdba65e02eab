package io.millrace.query.internal.script;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the SELECTs that define the name which an input's TIMESTAMP option gives, by an alias or by {@code unnest}. It needs no schema. */
final class TimeAliases {
    private final FunctionRegistry functions;

    /** By an input or a query, the SELECTs whose FROM starts with it. */
    private final IdentityHashMap<Object, List<Reader>> readers = new IdentityHashMap<>();

    private record Reader(Script.Union union, Select select) {}

    TimeAliases(FunctionRegistry functions) {
        this.functions = functions;
    }

    /** Whether a time such as {@code d.T} is this name, or lies inside its value. */
    static boolean leadsTo(@Nullable Identifier name, @Nullable Identifier time) {
        return name != null && time != null && (time.lowerCase() + ".").startsWith(name.lowerCase() + ".");
    }

    /** Notes that a SELECT of a union reads an input or a query. */
    void note(Script.Union union, Select select, Select.Source source, Object read) {
        if (source.equals(select.source())
                && source.windowing() == null
                && select.matching().isEmpty()) {
            readers.computeIfAbsent(read, unused -> new ArrayList<>()).add(new Reader(union, select));
        }
    }

    /** Each route has the SELECTs that a row passes, from the one that reads the input up to the first that defines the time's name. */
    List<List<Select>> routesOf(InputDeclaration read) {
        Identifier time = read.options().timeField();
        List<List<Select>> routes = new ArrayList<>();
        if (time != null && read.timeColumn().isEmpty()) {
            follow(read, List.of(), time, routes);
        }
        return routes;
    }

    private void follow(Object read, List<Select> below, Identifier time, List<List<Select>> routes) {
        for (Reader reader : readers.getOrDefault(read, List.of())) {
            Select select = reader.select;
            List<Select> route =
                    Stream.concat(below.stream(), Stream.of(select)).toList();
            if (defines(select, time)) {
                routes.add(route);
            } else if (reader.union.branches().size() == 1 && !groups(select)) {
                follow(reader.union, route, time, routes);
            }
        }
    }

    private boolean defines(Select select, Identifier time) {
        return select.additions().stream()
                        .anyMatch(addition -> addition instanceof Select.Unnest unnest
                                && (leadsTo(unnest.column(), time) || leadsTo(unnest.qualifier(), time)))
                || select.items().stream()
                        .anyMatch(item -> leadsTo(item.alias(), time) && isOfOneRow(item.expression()));
    }

    private static boolean groups(Select select) {
        return select.grouping().hasWindow()
                || select.grouping().byAll()
                || !select.grouping().keys().isEmpty();
    }

    private boolean isOfOneRow(Expr expression) {
        if (expression instanceof Expr.Name name) {
            return !Scope.WINDOW_NAMES.contains(name.parts().get(0).lowerCase());
        }
        if (expression instanceof Expr.Call call) {
            FunctionDefinition.Group group = functions.find(call).group();
            if (group == FunctionDefinition.Group.AGGREGATE
                    || group == FunctionDefinition.Group.ANALYTIC
                    || group == FunctionDefinition.Group.WINDOW) {
                return false;
            }
        }
        return expression.children().stream().allMatch(this::isOfOneRow);
    }
}
