package io.millrace.query.internal.script;

import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.syntax.BinaryOperator;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Matching;
import io.millrace.query.internal.syntax.Over;
import io.millrace.query.internal.syntax.Select;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the fields that one SELECT names of each of its sources, and refuses the calls that are wrong under any
 * schema.
 */
public final class FieldReferences {
    private final FunctionRegistry functions;
    private final List<Select.Source> sources = new ArrayList<>();
    private final IdentityHashMap<Select.Source, Set<List<String>>> paths = new IdentityHashMap<>();
    private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<Over> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Names that stand for no field: those of the clock and of a window's bounds, and those that {@code unnest} gives. */
    private final Set<String> made = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Set<Select.Source> starred = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<String> unqualified = new LinkedHashSet<>();
    private final Map<String, Integer> uses = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    /** The name in an {@code unnest} that comes before any join. */
    private final List<String> firstUnnested;

    /** Every name as it is written, whatever it turns out to stand for. */
    private final Set<List<String>> names = new LinkedHashSet<>();

    private boolean hasStar;
    private boolean hasStarInCall;
    private boolean hasAggregates;
    private boolean hasAnalytics;

    FieldReferences(Select select, FunctionRegistry functions) {
        this.functions = functions;
        firstUnnested = !select.additions().isEmpty()
                        && select.additions().get(0) instanceof Select.Unnest first
                        && first.array() instanceof Expr.Name array
                ? array.parts().stream().map(Identifier::text).toList()
                : List.of();
        sources.add(select.source());
        for (Select.Addition addition : select.additions()) {
            if (addition instanceof Select.Join join) {
                sources.add(join.source());
            } else if (addition instanceof Select.Unnest unnest) {
                Stream.of(unnest.column(), unnest.qualifier())
                        .filter(Objects::nonNull)
                        .forEach(name -> made.add(name.text()));
            }
        }
        sources.forEach(source -> paths.put(source, new LinkedHashSet<>()));
        select.additions().stream()
                .filter(Select.Join.class::isInstance)
                .map(Select.Join.class::cast)
                .forEach(this::noteUsing);
        made.addAll(Scope.CLOCK_NAMES);
        made.addAll(select.grouping().hasWindow() ? Scope.WINDOW_NAMES : Set.of());
        for (Select.Item item : select.items()) {
            if (item.expression() instanceof Expr.Star star) {
                starred.addAll(
                        star.qualifier() == null
                                ? sources
                                : called(star.qualifier().text()).stream().toList());
            }
            visit(item.expression(), true);
            Stream.ofNullable(item.alias()).forEach(alias -> aliases.add(alias.text()));
        }
        select.additions().forEach(this::visit);
        visit(select.where(), false);
        sources.forEach(this::noteWindowing);
        sources.forEach(source -> visit(source.asOf(), false));
        Stream.ofNullable(select.grouping().window())
                .filter(Select.Grouping::isFlinkWindow)
                .forEach(window -> visit(window.arguments().get(0), false));
        select.grouping().keys().forEach(key -> visit(key, true));
        Stream.concat(
                        Stream.ofNullable(select.grouping().trigger()),
                        select.tail().conditions())
                .forEach(condition -> visit(condition, true));
        select.tail().order().forEach(entry -> visit(entry.expression(), true));
    }

    List<Select.Source> sources() {
        return sources;
    }

    /**
     * The paths read from a source: each is a field's name, and then the keys that lead into it. An unqualified name in
     * a join could be of any source, and is in none.
     */
    Set<List<String>> pathsOf(Select.Source source) {
        return Objects.requireNonNull(paths.get(source));
    }

    /** The keys that lead to an array which is unnested straight from this source, and is not read in any other way; empty if there is none. */
    List<String> onlyUnnested(Select.Source source) {
        if (!source.equals(sources.get(0)) || starred.contains(source) || firstUnnested.isEmpty()) {
            return List.of();
        }
        boolean isQualified =
                firstUnnested.size() > 1 && called(firstUnnested.get(0)).isPresent();
        List<String> path = firstUnnested.subList(isQualified ? 1 : 0, firstUnnested.size());
        boolean isAlone = uses.getOrDefault(path.get(path.size() - 1), 0) == 1
                && (unqualified.isEmpty() || List.copyOf(unqualified).equals(path))
                && IntStream.range(1, path.size())
                        .noneMatch(keys -> pathsOf(source).contains(path.subList(0, keys)));
        return isAlone ? path : List.of();
    }

    /** The names in a join that have no qualifier. */
    Set<String> unqualified() {
        return unqualified;
    }

    /** All that it names which could be a field of this source. A star in the select list is not counted. */
    FieldsInUse mayName(Select.Source source) {
        FieldsInUse named = FieldsInUse.of(
                Stream.concat(names.stream(), pathsOf(source).stream()).map(parts -> String.join(".", parts)));
        return hasStarInCall
                ? FieldsInUse.ALL
                : source.qualifiers().stream().map(named::under).reduce(named, FieldsInUse::and);
    }

    /** Whether only one place names the field, so that it can be dropped after that. */
    public boolean namesOnce(String field) {
        return !hasStar && uses.getOrDefault(field, 0) == 1;
    }

    boolean isStarred(Select.Source source) {
        return starred.contains(source);
    }

    /** The one source that a column of this name can come from by a star, if there is just one. */
    Optional<Select.Source> behindStar(String column) {
        return starred.size() == 1 && !aliases.contains(column) && !made.contains(column)
                ? starred.stream().findFirst()
                : Optional.empty();
    }

    /** In {@code ON id = t.id} the bare name is the first source's, even where its first rows lack it. */
    private void noteKeys(@Nullable Expr condition) {
        if (condition instanceof Expr.Chain chain && chain.links().get(0).operator() == BinaryOperator.AND) {
            chain.children().forEach(this::noteKeys);
        } else if (condition instanceof Expr.Chain chain && chain.links().get(0).operator() == BinaryOperator.EQUAL) {
            List<List<String>> names = chain.children().stream()
                    .filter(Expr.Name.class::isInstance)
                    .map(name -> ((Expr.Name) name)
                            .parts().stream().map(Identifier::text).toList())
                    .toList();
            if (names.stream()
                    .anyMatch(parts -> parts.size() > 1 && called(parts.get(0)).equals(Optional.of(sources.get(1))))) {
                names.stream()
                        .filter(parts -> called(parts.get(0)).isEmpty() && !made.contains(parts.get(0)))
                        .forEach(pathsOf(sources.get(0))::add);
            }
        }
    }

    boolean hasAggregates() {
        return hasAggregates;
    }

    /** Whether it has an OVER, or a function that needs none. */
    boolean hasAnalytics() {
        return hasAnalytics;
    }

    private void noteWindowing(Select.Source source) {
        Select.Windowing function = source.windowing();
        if (function != null) {
            Stream.concat(
                            Stream.ofNullable(
                                    FlinkWindows.of(function, QueryOptions.NONE).time()),
                            function.keys().stream())
                    .forEach(column -> {
                        if (column instanceof Expr.Name name) {
                            List<String> parts =
                                    name.parts().stream().map(Identifier::text).toList();
                            parts.forEach(part -> uses.merge(part, 1, Integer::sum));
                            pathsOf(source)
                                    .add(
                                            parts.size() > 1
                                                            && called(parts.get(0))
                                                                    .isPresent()
                                                    ? parts.subList(1, parts.size())
                                                    : parts);
                        }
                    });
        }
    }

    private void noteUsing(Select.Join join) {
        if (join.source().equals(sources.get(1))) {
            noteKeys(join.condition());
        }
        for (Identifier name : join.using()) {
            uses.merge(name.text(), 1, Integer::sum);
            names.add(List.of(name.text()));
            pathsOf(join.source()).add(List.of(name.text()));
            if (join.source().equals(sources.get(1))) {
                pathsOf(sources.get(0)).add(List.of(name.text()));
            }
        }
    }

    private void visit(Select.Addition addition) {
        if (addition instanceof Matching matching) {
            hasAnalytics = true;
            matching.inputNames().forEach(name -> visit(name, false));
        } else {
            visit(addition instanceof Select.Join join ? join.condition() : ((Select.Unnest) addition).array(), false);
        }
    }

    private void visit(@Nullable Expr expression, boolean seesAliases) {
        hasStar |= expression instanceof Expr.Star;
        if (expression instanceof Expr.Name name) {
            name.parts().forEach(part -> uses.merge(part.text(), 1, Integer::sum));
            List<String> parts = name.parts().stream().map(Identifier::text).toList();
            names.add(parts);
            note(parts, seesAliases);
        } else if (expression instanceof Expr.Call call) {
            Over over = call.modifiers().over();
            boolean aggregates = functions.find(call).group() == FunctionDefinition.Group.AGGREGATE && over == null;
            hasAggregates |= aggregates;
            // The star of count(*) stands for no field.
            hasStarInCall |= functions.find(call).group() != FunctionDefinition.Group.AGGREGATE
                    && call.children().stream().anyMatch(Expr.Star.class::isInstance);
            hasAnalytics |= over != null || functions.find(call).group() == FunctionDefinition.Group.ANALYTIC;
            call.children().stream()
                    .filter(child -> !(aggregates && child instanceof Expr.Star))
                    .forEach(child -> visit(child, seesAliases && !aggregates));
            if (over != null && visited.add(over)) {
                over.expressions().forEach(child -> visit(child, seesAliases));
            }
        } else if (expression != null) {
            for (Expr child : expression.children()) {
                visit(child, seesAliases);
            }
        }
    }

    private void note(List<String> parts, boolean seesAliases) {
        Optional<Select.Source> qualified = parts.size() > 1 ? called(parts.get(0)) : Optional.empty();
        if (qualified.isPresent()) {
            pathsOf(qualified.get()).add(parts.subList(1, parts.size()));
        } else if (!made.contains(parts.get(0)) && !(seesAliases && aliases.contains(parts.get(0)))) {
            if (sources.size() == 1) {
                pathsOf(sources.get(0)).add(parts);
            } else {
                unqualified.add(parts.get(0));
            }
        }
    }

    private Optional<Select.Source> called(String qualifier) {
        return sources.stream()
                .filter(source -> source.qualifiers().stream().anyMatch(qualifier::equalsIgnoreCase))
                .min(Comparator.comparing(source -> !source.qualifiers().get(0).equalsIgnoreCase(qualifier)));
    }
}
