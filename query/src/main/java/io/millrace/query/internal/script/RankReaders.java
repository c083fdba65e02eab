package io.millrace.query.internal.script;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a script does with the results of {@code row_number}: how many ranks its filters let through, and whether all
 * their readers can take updates. It goes by how queries are written, and so errs towards no bound.
 */
public final class RankReaders {
    private static final long NO_BOUND = Long.MAX_VALUE;

    private final FunctionRegistry functions;
    private final IdentityHashMap<Select, Script.Union> owners = new IdentityHashMap<>();
    private final IdentityHashMap<Script.Union, List<Reader>> readers = new IdentityHashMap<>();
    private final IdentityHashMap<Select, Map<String, Long>> knownBounds = new IdentityHashMap<>();

    /** A call of {@code row_number}, of whose rows none above this rank is wanted. */
    public record Bound(Expr.Call call, Scope.Place place, long rank) {}

    private record Reader(Select select, Select.Source source) {}

    public RankReaders(CheckedScript script) {
        this.functions = script.functions();
        script.outputs().stream().flatMap(OutputDeclaration::queries).forEach(query -> visit(query, script));
    }

    /**
     * The bounds on a SELECT's calls.
     *
     * @param names of its fields and columns, since one that is spelled like an alias could be meant in its place
     */
    public List<Bound> boundsIn(Select select, List<String> names, boolean isTable) {
        Expr qualify = select.tail().qualify();
        List<Bound> bounds = new ArrayList<>();
        for (Select.Item item : select.items()) {
            Identifier alias = item.alias();
            if (item.expression() instanceof Expr.Call call
                    && isRowNumber(call)
                    && alias != null
                    && names.stream()
                            .allMatch(name -> name.equals(alias.text()) || !name.equalsIgnoreCase(alias.text()))) {
                long own = boundOf(qualify, value -> isName(value, List.of(), true, alias.text()));
                bounds.add(new Bound(call, Scope.Place.SELECT, Math.min(own, wantedOf(select, alias.text(), isTable))));
            }
        }
        calls(qualify)
                .filter(RankReaders::isRowNumber)
                .forEach(call -> bounds.add(new Bound(call, Scope.Place.ORDER_BY, boundOf(qualify, call::equals))));
        return bounds.stream().filter(bound -> bound.rank != NO_BOUND).toList();
    }

    /** Whether the SELECT's rows reach nothing but filters, projections, aggregates with no window, and lookups. */
    public boolean takeUpdatesOf(Select select, boolean isTable) {
        Set<Select> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Select> waiting = new ArrayDeque<>(List.of(select));
        while (!waiting.isEmpty()) {
            Select giver = waiting.pop();
            for (Reader reader : readersOf(giver)) {
                Select next = reader.select;
                boolean isLookedUp = joins(next)
                        .anyMatch(join ->
                                join.source().equals(reader.source) && (isTable || join.mode() == Select.Mode.LOOKUP));
                if (isLookedUp) {
                    continue;
                }
                if (isLimited(giver)
                        || next.grouping().hasWindow()
                        || reader.source.windowing() != null
                        || joins(next).anyMatch(join -> join.mode() != Select.Mode.LOOKUP)
                        || expressions(next).flatMap(RankReaders::calls).anyMatch(this::isAnalytic)) {
                    return false;
                }
                if (seen.add(next)) {
                    waiting.push(next);
                }
            }
        }
        return true;
    }

    private void visit(Script.Union query, CheckedScript script) {
        if (readers.putIfAbsent(query, new ArrayList<>()) != null) {
            return;
        }
        for (Select select : query.branches()) {
            owners.put(select, query);
            for (Select.Source source : script.mentionsOf(select).sources()) {
                Script.Union read = script.queryOf(source);
                if (read != null) {
                    visit(read, script);
                    Objects.requireNonNull(readers.get(read)).add(new Reader(select, source));
                }
            }
        }
    }

    private List<Reader> readersOf(Select select) {
        return readers.getOrDefault(owners.get(select), List.of());
    }

    private boolean isLimited(Select select) {
        return select.tail().limit() != null
                || Objects.requireNonNull(owners.get(select)).limit() != null;
    }

    /** The highest value of a column that any of the SELECT's readers wants. */
    private long wantedOf(Select select, String column, boolean isTable) {
        Map<String, Long> known = knownBounds.computeIfAbsent(select, unused -> new HashMap<>());
        Long bound = known.get(column);
        if (bound == null) {
            bound = readersOf(select).isEmpty() || isLimited(select) || !namesColumn(select, column)
                    ? NO_BOUND
                    : readersOf(select).stream()
                            .mapToLong(reader -> wantedBy(reader, column, isTable))
                            .max()
                            .orElseThrow();
            known.put(column, bound);
        }
        return bound;
    }

    /** Whether readers know the column by this name. In a union they go by the first branch's name at its position. */
    private boolean namesColumn(Select select, String column) {
        List<Select> branches = Objects.requireNonNull(owners.get(select)).branches();
        int position = positionOf(select, column);
        return branches.size() == 1 || (position >= 0 && position == positionOf(branches.get(0), column));
    }

    /** Negative where a star hides it. */
    private static int positionOf(Select select, String column) {
        return select.items().stream()
                .takeWhile(item -> !(item.expression() instanceof Expr.Star))
                .map(item -> item.alias() == null ? "" : item.alias().text())
                .toList()
                .indexOf(column);
    }

    private long wantedBy(Reader reader, String column, boolean isTable) {
        Select select = reader.select;
        Select.Join join = joins(select)
                .filter(each -> each.source().equals(reader.source))
                .findFirst()
                .orElse(null);
        // A bare name that a stream has too is the stream's, and not a table's.
        boolean mayBeBare = !isTable || joins(select).findAny().isEmpty();
        Predicate<Expr> isColumn = value -> isName(value, reader.source.qualifiers(), mayBeBare, column);
        // WHERE comes too late if a window or a function in it sees every row, or if a join has picked one row of
        // several.
        boolean filtersFirst = reader.source.windowing() == null
                && calls(select.where()).noneMatch(this::isAnalytic)
                && (join == null || join.mode() == Select.Mode.PLAIN);
        long bound = Math.min(
                filtersFirst ? boundOf(select.where(), isColumn) : NO_BOUND,
                join == null ? NO_BOUND : boundOf(join.condition(), isColumn));
        if (!isProjection(select)) {
            return bound;
        }
        for (Select.Item item : select.items()) {
            if (item.expression() instanceof Expr.Star || isColumn.test(item.expression())) {
                bound = Math.min(
                        bound,
                        wantedOf(
                                select,
                                item.alias() == null ? column : item.alias().text(),
                                isTable));
            }
        }
        return bound;
    }

    /** Whether each of its rows comes of one row of its source, whatever the others are. */
    private boolean isProjection(Select select) {
        return select.additions().isEmpty()
                && select.source().windowing() == null
                && !select.grouping().hasWindow()
                && !select.grouping().byAll()
                && select.grouping().keys().isEmpty()
                && expressions(select)
                        .flatMap(RankReaders::calls)
                        .noneMatch(call ->
                                isAnalytic(call) || functions.find(call).group() == FunctionDefinition.Group.AGGREGATE);
    }

    /** The highest whole value that the condition can be true for. */
    private static long boundOf(@Nullable Expr condition, Predicate<Expr> isRank) {
        if (condition instanceof Expr.Between between && isRank.test(between.operand())) {
            return whole(between.most(), false);
        }
        if (condition instanceof Expr.In in && isRank.test(in.operand())) {
            return in.elements().stream()
                    .mapToLong(element -> whole(element, false))
                    .max()
                    .orElse(NO_BOUND);
        }
        if (!(condition instanceof Expr.Chain chain)) {
            return NO_BOUND;
        }
        Expr.Link link = chain.links().get(0);
        BinaryOperator operator = link.operator();
        if (operator == BinaryOperator.AND || operator == BinaryOperator.OR) {
            LongStream parts = chain.children().stream().mapToLong(part -> boundOf(part, isRank));
            return (operator == BinaryOperator.AND ? parts.min() : parts.max()).orElseThrow();
        }
        boolean isLeft = chain.links().size() == 1 && isRank.test(chain.first());
        boolean isRight = chain.links().size() == 1 && isRank.test(link.operand());
        return switch (operator) {
            case EQUAL -> isLeft || isRight ? whole(isLeft ? link.operand() : chain.first(), false) : NO_BOUND;
            case LESS, LESS_OR_EQUAL -> isLeft ? whole(link.operand(), operator == BinaryOperator.LESS) : NO_BOUND;
            case GREATER, GREATER_OR_EQUAL ->
                isRight ? whole(chain.first(), operator == BinaryOperator.GREATER) : NO_BOUND;
            default -> NO_BOUND;
        };
    }

    private static long whole(Expr value, boolean isExcluded) {
        return value instanceof Expr.Literal literal
                        && literal.kind() == Expr.LiteralKind.NUMBER
                        && literal.text().matches("-?\\d{1,18}")
                ? Long.parseLong(literal.text()) - (isExcluded ? 1 : 0)
                : NO_BOUND;
    }

    private static boolean isName(Expr value, List<String> qualifiers, boolean mayBeBare, String column) {
        List<Identifier> parts = value instanceof Expr.Name name ? name.parts() : List.of();
        return (parts.size() == 1
                        ? mayBeBare
                        : parts.size() == 2
                                && qualifiers.stream().anyMatch(parts.get(0).text()::equalsIgnoreCase))
                && parts.get(parts.size() - 1).text().equalsIgnoreCase(column);
    }

    private static boolean isRowNumber(Expr.Call call) {
        return call.name().lowerCase().equals("row_number") && call.modifiers().over() != null;
    }

    private boolean isAnalytic(Expr.Call call) {
        return call.modifiers().over() != null || functions.find(call).group() == FunctionDefinition.Group.ANALYTIC;
    }

    private static Stream<Select.Join> joins(Select select) {
        return select.additions().stream().filter(Select.Join.class::isInstance).map(Select.Join.class::cast);
    }

    private static Stream<Expr> expressions(Select select) {
        return Stream.concat(
                select.items().stream().map(Select.Item::expression),
                Stream.concat(Stream.ofNullable(select.where()), select.tail().conditions()));
    }

    private static Stream<Expr.Call> calls(@Nullable Expr expression) {
        List<Expr.Call> found = new ArrayList<>();
        Deque<Expr> waiting = new ArrayDeque<>(Stream.ofNullable(expression).toList());
        while (!waiting.isEmpty()) {
            Expr next = waiting.pop();
            if (next instanceof Expr.Call call) {
                found.add(call);
            }
            waiting.addAll(next.children());
        }
        return found.stream();
    }
}
