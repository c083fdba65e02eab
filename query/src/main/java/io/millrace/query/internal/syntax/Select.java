package io.millrace.query.internal.syntax;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT as it was written.
 *
 * @param distinct where that word stands, if it does
 */
public record Select(
        @Nullable Span distinct,
        List<Item> items,
        Source source,
        List<Addition> additions,
        @Nullable Expr where,
        Grouping grouping,
        Tail tail,
        Span span) {

    /** The expressions that it computes from rows. Those of its windows and its subqueries are not among them. */
    public Stream<Expr> values() {
        return Stream.of(
                        items.stream().map(Item::expression),
                        additions.stream()
                                .flatMap(addition -> addition instanceof Matching matching
                                        ? matching.expressions()
                                        : Stream.ofNullable(
                                                addition instanceof Join join
                                                        ? join.condition()
                                                        : ((Unnest) addition).array())),
                        Stream.ofNullable(where),
                        grouping.keys().stream(),
                        Stream.ofNullable(grouping.trigger()),
                        tail.conditions(),
                        tail.order().stream().map(Ordering::expression))
                .flatMap(part -> part);
    }

    /** The expressions of its named windows that no call is over. */
    public Stream<Expr> unusedWindowParts() {
        Set<Span> used = values().flatMap(Select::windowPartsIn).map(Expr::span).collect(Collectors.toSet());
        return tail.windows().stream()
                .flatMap(window -> window.expressions().stream())
                .filter(part -> !used.contains(part.span()));
    }

    private static Stream<Expr> windowPartsIn(Expr expression) {
        Over over = expression instanceof Expr.Call call ? call.modifiers().over() : null;
        List<Expr> own = over == null ? List.of() : over.expressions();
        return Stream.concat(
                own.stream(),
                Stream.concat(own.stream(), expression.children().stream()).flatMap(Select::windowPartsIn));
    }

    /** The pattern, in the SELECT that stands for a MATCH_RECOGNIZE. */
    public Optional<Matching> matching() {
        return additions.stream()
                .filter(Matching.class::isInstance)
                .map(Matching.class::cast)
                .findFirst();
    }

    /** One entry of the select list. */
    public record Item(Expr expression, @Nullable Identifier alias, Span span) {}

    /**
     * What FROM or JOIN reads: a name or, if that is null, a subquery.
     *
     * @param windowing the table function around it
     * @param asOf what follows FOR SYSTEM_TIME AS OF
     */
    public record Source(
            @Nullable Identifier name,
            Script.@Nullable Union subquery,
            @Nullable Windowing windowing,
            @Nullable Expr asOf,
            @Nullable Identifier alias,
            Span span) {
        /** What qualifies its fields. */
        public List<String> qualifiers() {
            return Stream.of(alias, name)
                    .filter(Objects::nonNull)
                    .map(Identifier::text)
                    .toList();
        }
    }

    /**
     * A table function such as {@code TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE)}.
     *
     * @param keys what follows PARTITION BY
     * @param parameters those after the table
     */
    public record Windowing(Identifier function, List<Expr.Name> keys, List<Parameter> parameters, Span span) {}

    /** An argument of a table function, with its name if it is written {@code name => value}. */
    public record Parameter(@Nullable Identifier name, Expr value) {}

    /** What follows the first source of FROM. */
    public sealed interface Addition permits Join, Unnest, Matching {}

    /** The word before JOIN. */
    public enum Mode {
        PLAIN,
        ASOF,
        LOOKUP
    }

    /** A join, with a condition or the names of USING. After a comma or CROSS JOIN it has neither. */
    public record Join(
            Mode mode,
            boolean isLeft,
            Source source,
            @Nullable Expr condition,
            List<Identifier> using,
            Span span) implements Addition {}

    /** {@code , unnest(array) AS column}. */
    public record Unnest(Expr array, @Nullable Identifier qualifier, Identifier column, Span span)
            implements Addition {}

    /**
     * GROUP BY and the window.
     *
     * @param byAll whether the keys include every selected value that is no result of the group
     * @param window a call such as {@code TumblingWindow('1m')}
     * @param trigger the condition of a global window
     */
    public record Grouping(
            List<Expr> keys,
            boolean byAll,
            Expr.@Nullable Call window,
            @Nullable Expr trigger) {
        static final Grouping NONE = new Grouping(List.of(), false, null, null);

        /** Whether a key of GROUP BY is one of Flink's windows, which take a time and a length. */
        public static boolean isFlinkWindow(Expr.Call call) {
            return Set.of("tumble", "hop", "session", "cumulate")
                            .contains(call.name().lowerCase())
                    && call.arguments().size() > 1;
        }

        public boolean hasWindow() {
            return window != null || trigger != null;
        }
    }

    /**
     * The clauses that can come in any order.
     *
     * @param fill what follows FILL, where PREVIOUS is a name like any other
     * @param windows those that WINDOW names
     */
    public record Tail(
            @Nullable Expr having,
            @Nullable Expr qualify,
            List<Ordering> order,
            @Nullable Limit limit,
            @Nullable Expr fill,
            List<Commit> commits,
            List<Over> windows,
            List<Script.Option> options) {
        /** The conditions that are tested on its results. */
        public Stream<Expr> conditions() {
            return Stream.concat(
                    Stream.of(having, qualify).filter(Objects::nonNull),
                    commits.stream().map(Commit::condition));
        }
    }

    /** {@code COMMIT columns WHEN condition}. With no column, it guards all that the SELECT keeps. */
    public record Commit(List<Identifier> columns, Expr condition, Span span) {}

    /** One entry of ORDER BY. */
    public record Ordering(Expr expression, boolean descending, boolean nullsFirst) {}

    /** LIMIT. */
    public record Limit(long rows, Span span) {}
}
