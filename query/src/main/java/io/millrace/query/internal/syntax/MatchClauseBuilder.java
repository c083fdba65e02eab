package io.millrace.query.internal.syntax;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.PatternVariables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Turns the parse tree of one MATCH_RECOGNIZE into a {@link Matching}. */
final class MatchClauseBuilder {
    private final Tokens tokens;
    private final ExprBuilder expressions;
    private final Span span;
    private final Map<Integer, SqlParser.MatchClauseContext> byWord = new HashMap<>();

    MatchClauseBuilder(Tokens tokens, SqlParser.RecognizeContext tree) {
        this.tokens = tokens;
        this.expressions = new ExprBuilder(tokens);
        this.span = tokens.span(tree);
        for (SqlParser.MatchClauseContext clause : tree.matchClause()) {
            if (byWord.put(clause.PER() != null ? SqlParser.PER : clause.start.getType(), clause) != null) {
                throw new ValidationException(tokens.span(clause), "MATCH_RECOGNIZE has this clause twice: keep one");
            }
        }
    }

    Select selectFrom(Select.Source input) {
        PatternVariables variables = variables();
        List<Expr> keys = clause(SqlParser.PARTITION).stream()
                .flatMap(clause -> clause.expression().stream())
                .map(expressions::expression)
                .toList();
        Matching matching = new Matching(
                keys,
                expressions.order(clause(SqlParser.ORDER)
                        .map(SqlParser.MatchClauseContext::orderBy)
                        .orElse(null)),
                named(SqlParser.MEASURES).stream()
                        .filter(measure -> !repeatsKey(measure, keys, variables))
                        .toList(),
                variables,
                rules(variables),
                named(SqlParser.DEFINE),
                span);
        List<Select.Item> items = new ArrayList<>();
        matching.keys().forEach(key -> items.add(new Select.Item(key, null, key.span())));
        for (Matching.Named measure : matching.measures()) {
            Span place = measure.name().span();
            items.add(new Select.Item(new Expr.Literal(Expr.LiteralKind.NULL, "NULL", place), measure.name(), place));
        }
        if (matching.rules().rows() != MatchRules.Rows.ONE) {
            items.add(new Select.Item(new Expr.Star(null, span), null, span));
        }
        if (items.isEmpty()) {
            throw new ValidationException(
                    span, "a match would have no column: add MEASURES, PARTITION BY or ALL ROWS PER MATCH");
        }
        Select.Tail none = new Select.Tail(null, null, List.of(), null, null, List.of(), List.of(), List.of());
        return new Select(null, List.copyOf(items), input, List.of(matching), null, Select.Grouping.NONE, none, span);
    }

    /** StreamSQL's results lack the keys, so its queries ask for one with {@code A.card AS card}. Here it is a column already. */
    private static boolean repeatsKey(Matching.Named measure, List<Expr> keys, PatternVariables variables) {
        String name = measure.name().text();
        return measure.expression() instanceof Expr.Name value
                && value.parts().get(value.parts().size() - 1).text().equals(name)
                && (value.parts().size() == 1
                        || (value.parts().size() == 2
                                && variables.has(value.parts().get(0).text())))
                && keys.stream()
                        .anyMatch(key -> key instanceof Expr.Name column
                                && column.parts().size() == 1
                                && column.parts().get(0).text().equals(name));
    }

    private Optional<SqlParser.MatchClauseContext> clause(int word) {
        return Optional.ofNullable(byWord.get(word));
    }

    private List<Matching.Named> named(int word) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        return clause(word).stream()
                .flatMap(clause -> IntStream.range(0, clause.label().size())
                        .mapToObj(i -> new Matching.Named(
                                tokens.newName(clause.label(i), taken), expressions.expression(clause.expression(i)))))
                .toList();
    }

    private PatternVariables variables() {
        Span pattern = tokens.span(clause(SqlParser.PATTERN)
                .orElseThrow(() -> new ValidationException(
                        span, "MATCH_RECOGNIZE has no pattern: add one, such as PATTERN (A B+)"))
                .enclosed());
        PatternVariables variables =
                new PatternVariables(ValidationException.at(pattern, () -> Automaton.of(pattern.text())));
        SqlParser.MatchClauseContext subsets = byWord.get(SqlParser.SUBSET);
        for (int i = 0; subsets != null && i < subsets.label().size(); i++) {
            Identifier name = tokens.name(subsets.label(i));
            List<String> members = subsets.labels(i).label().stream()
                    .map(label -> tokens.name(label).text())
                    .toList();
            PatternVariables soFar = variables;
            variables = ValidationException.at(name.span(), () -> soFar.with(name.text(), members));
        }
        return variables;
    }

    private MatchRules rules(PatternVariables variables) {
        SqlParser.MatchClauseContext per = byWord.get(SqlParser.PER);
        SqlParser.MatchClauseContext after = byWord.get(SqlParser.AFTER);
        Identifier target = after == null || after.label().isEmpty() ? null : tokens.name(after.label(0));
        MatchRules.Skip skip = after == null || after.PAST() != null
                ? MatchRules.Skip.PAST_LAST_ROW
                : target == null
                        ? MatchRules.Skip.TO_NEXT_ROW
                        : after.FIRST() != null ? MatchRules.Skip.TO_FIRST : MatchRules.Skip.TO_LAST;
        return new MatchRules(
                per == null ? MatchRules.Rows.ONE : rowsOf(per),
                skip,
                target == null ? 0 : ValidationException.at(target.span(), () -> variables.setOf(target.text())),
                clause(SqlParser.WITHIN).map(this::withinNs).orElse(MatchRules.NO_BOUND),
                per != null && per.TIMEOUT() != null);
    }

    private MatchRules.Rows rowsOf(SqlParser.MatchClauseContext per) {
        if (per.ONE() != null && (per.OMIT() != null || per.UNMATCHED() != null)) {
            throw new ValidationException(
                    tokens.span(per),
                    "this goes only with ALL ROWS PER MATCH: write that, or filter the matches with WHERE");
        }
        if (per.ONE() != null) {
            return MatchRules.Rows.ONE;
        }
        return per.OMIT() != null
                ? MatchRules.Rows.ALL_BUT_EMPTY
                : per.UNMATCHED() != null ? MatchRules.Rows.ALL_AND_UNMATCHED : MatchRules.Rows.ALL;
    }

    /** Each spelling keeps its own engine's meaning: Flink's INTERVAL leaves the end out, and StreamSQL's forms take it in. */
    private long withinNs(SqlParser.MatchClauseContext within) {
        Span place = tokens.span(within);
        if (within.interval() != null) {
            Duration length = DurationText.interval(tokens.interval(within.interval()));
            return ValidationException.at(place, () -> Durations.positiveNs("WITHIN", length));
        }
        String text = within.STRING() != null
                ? Tokens.unquoted(within.stop)
                : within.NUMBER().getText() + " " + within.stop.getText().toLowerCase(Locale.ROOT);
        return DurationText.parse(new Identifier(text, place), "WITHIN").toNanos() + 1;
    }
}
