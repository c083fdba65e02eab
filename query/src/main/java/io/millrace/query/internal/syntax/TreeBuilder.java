package io.millrace.query.internal.syntax;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns ANTLR's parse tree of a query into a {@link Script.Union}, so that nothing else depends on the grammar's shape. */
final class TreeBuilder {
    private final Tokens tokens;

    TreeBuilder(Tokens tokens) {
        this.tokens = tokens;
    }

    Script.Union union(SqlParser.QueryContext tree) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<Script.View> views = new ArrayList<>();
        for (SqlParser.ViewContext view : tree.view()) {
            views.add(new Script.View(tokens.newName(view.label(), names), union(view.query())));
        }
        List<Select> branches = new ArrayList<>();
        Select.Limit limit = null;
        int count = tree.branch().size();
        for (SqlParser.BranchContext branch : tree.branch()) {
            ExprBuilder expressions = new ExprBuilder(tokens, branch.tail());
            Select.Tail tail = tail(branch.tail(), expressions);
            if (count > 1 && branches.size() == count - 1) {
                if (!tail.order().isEmpty()) {
                    throw ValidationException.unsupported(
                            tail.order().get(0).expression().span(),
                            "ORDER BY over a UNION",
                            "put a SELECT that has a window in parentheses with its own ORDER BY");
                }
                limit = tail.limit();
                tail = new Select.Tail(
                        tail.having(),
                        tail.qualify(),
                        tail.order(),
                        null,
                        tail.fill(),
                        tail.commits(),
                        tail.windows(),
                        tail.options());
            }
            branches.add(branch.select() == null ? enclosed(branch, tail) : select(branch.select(), tail, expressions));
        }
        return new Script.Union(List.copyOf(views), List.copyOf(branches), limit);
    }

    private Select enclosed(SqlParser.BranchContext branch, Select.Tail tail) {
        Span span = tokens.span(branch.query());
        return new Select(
                null,
                List.of(new Select.Item(new Expr.Star(null, span), null, span)),
                new Select.Source(null, union(branch.query()), null, null, null, span),
                List.of(),
                null,
                Select.Grouping.NONE,
                tail,
                span);
    }

    private Select select(SqlParser.SelectContext tree, Select.Tail tail, ExprBuilder expressions) {
        List<Select.Item> items = new ArrayList<>();
        for (SqlParser.SelectItemContext item : tree.selectItem()) {
            items.add(new Select.Item(
                    item.star() == null ? expressions.expression(item.expression()) : expressions.star(item.star()),
                    item.alias() == null ? null : tokens.name(item.alias()),
                    tokens.span(item)));
        }
        Select.Source source = source(tree.source());
        List<Select.Addition> additions = new ArrayList<>();
        for (SqlParser.JoinContext join : tree.join()) {
            additions.add(join.UNNEST() == null ? join(join, expressions) : unnest(join, expressions));
        }
        return new Select(
                tree.DISTINCT() == null ? null : tokens.span(tree.DISTINCT().getSymbol()),
                List.copyOf(items),
                source,
                List.copyOf(additions),
                tree.where() == null
                        ? null
                        : expressions.expression(tree.where().expression()),
                grouping(tree, expressions),
                tail,
                tokens.span(tree));
    }

    /** A pattern stands for a subquery over its input. */
    private Select.Source source(SqlParser.SourceContext tree) {
        Select.Source input = plainSource(tree);
        if (tree.recognize() == null) {
            return input;
        }
        Select select = new MatchClauseBuilder(tokens, tree.recognize()).selectFrom(input);
        return new Select.Source(
                null,
                new Script.Union(List.of(), List.of(select), null),
                null,
                null,
                tree.outer == null ? null : tokens.name(tree.outer),
                tokens.span(tree));
    }

    private Select.Source plainSource(SqlParser.SourceContext tree) {
        SqlParser.WindowingContext windowing = tree.windowing();
        SqlParser.RelationContext relation = windowing == null ? tree.relation() : windowing.relation();
        Identifier name = relation == null || relation.label() == null ? null : tokens.name(relation.label());
        if (name != null && name.text().isBlank()) {
            throw new ValidationException(name.span(), "the input's name is blank: give it one");
        }
        return new Select.Source(
                name,
                name != null
                        ? null
                        : union(
                                relation == null
                                        ? Objects.requireNonNull(windowing).query()
                                        : relation.query()),
                windowing == null ? null : windowing(windowing),
                tree.asOf() == null ? null : asOf(tree.asOf()),
                tree.own == null ? null : tokens.name(tree.own),
                tokens.span(tree));
    }

    private Expr asOf(SqlParser.AsOfContext tree) {
        return tree.reference() != null
                ? name(tree.reference())
                : new Expr.Call(tokens.name(tree.name()), List.of(), Expr.Modifiers.NONE, tokens.span(tree));
    }

    private Select.Windowing windowing(SqlParser.WindowingContext tree) {
        return new Select.Windowing(
                tokens.name(tree.name()),
                tree.reference().stream().map(this::name).toList(),
                tree.parameter().stream()
                        .map(parameter -> new Select.Parameter(
                                parameter.label() == null ? null : tokens.name(parameter.label()),
                                new ExprBuilder(tokens).expression(parameter.expression())))
                        .toList(),
                tokens.span(tree));
    }

    private Expr.Name name(SqlParser.ReferenceContext tree) {
        return new Expr.Name(
                Stream.concat(Stream.of(tree.name()), tree.label().stream())
                        .map(tokens::name)
                        .toList(),
                tokens.span(tree));
    }

    private Select.Join join(SqlParser.JoinContext tree, ExprBuilder expressions) {
        return new Select.Join(
                tree.manner == null
                        ? Select.Mode.PLAIN
                        : Select.Mode.valueOf(tree.manner.getText().toUpperCase(Locale.ROOT)),
                tree.LEFT() != null,
                source(tree.source()),
                tree.expression() == null ? null : expressions.expression(tree.expression()),
                tree.using.stream().map(tokens::name).toList(),
                tokens.span(tree));
    }

    private Select.Unnest unnest(SqlParser.JoinContext tree, ExprBuilder expressions) {
        Span span = tokens.span(tree.UNNEST().getSymbol(), tree.stop);
        Identifier alias = tree.alias() == null ? null : tokens.name(tree.alias());
        Expr array = expressions.expression(tree.expression());
        return tree.column != null
                ? new Select.Unnest(array, alias, tokens.name(tree.column), span)
                : new Select.Unnest(array, null, alias == null ? new Identifier("unnest", span) : alias, span);
    }

    private Select.Grouping grouping(SqlParser.SelectContext tree, ExprBuilder expressions) {
        List<Expr> keys = new ArrayList<>();
        List<Expr.Call> windows = new ArrayList<>();
        List<SqlParser.GlobalContext> globals = new ArrayList<>();
        boolean byAll = false;
        for (SqlParser.GroupKeyContext key : tree.groupBy() == null
                ? List.<SqlParser.GroupKeyContext>of()
                : tree.groupBy().groupKey()) {
            byAll |= key.ALL() != null;
            Expr entry = key.expression() == null ? null : expressions.expression(key.expression());
            if (key.global() != null) {
                globals.add(key.global());
            } else if (entry instanceof Expr.Call call
                    && (key.start.getType() == SqlParser.WINDOW_NAME || Select.Grouping.isFlinkWindow(call))) {
                windows.add(call);
            } else if (entry != null) {
                keys.add(entry);
            }
        }
        SqlParser.WindowContext window = tree.window();
        if (window != null && window.global() != null) {
            globals.add(window.global());
        } else if (window != null) {
            windows.add(expressions.window(window));
        }
        if (windows.size() + globals.size() > 1) {
            throw new ValidationException(
                    windows.isEmpty()
                            ? tokens.span(globals.get(1))
                            : windows.get(windows.size() - 1).span(),
                    "the query has two windows: keep one");
        }
        return new Select.Grouping(
                List.copyOf(keys),
                byAll,
                windows.isEmpty() ? null : windows.get(0),
                globals.isEmpty() ? null : expressions.expression(globals.get(0).expression()));
    }

    private Select.Tail tail(List<SqlParser.TailContext> clauses, ExprBuilder expressions) {
        Map<Integer, SqlParser.TailContext> byWord = new HashMap<>();
        for (SqlParser.TailContext clause : clauses) {
            if (byWord.put(clause.start.getType(), clause) != null && clause.COMMIT() == null) {
                throw new ValidationException(
                        tokens.span(clause),
                        clause.start.getText().toUpperCase(Locale.ROOT) + " is given twice: keep one");
            }
        }
        SqlParser.TailContext having = byWord.get(SqlParser.HAVING);
        SqlParser.TailContext qualify = byWord.get(SqlParser.QUALIFY);
        SqlParser.TailContext order = byWord.get(SqlParser.ORDER);
        SqlParser.TailContext limit = byWord.get(SqlParser.LIMIT);
        SqlParser.TailContext fill = byWord.get(SqlParser.FILL);
        SqlParser.TailContext with = byWord.get(SqlParser.WITH);
        if (limit != null && !limit.stop.getText().matches("\\d{1,18}")) {
            throw new ValidationException(
                    tokens.span(limit.stop), "LIMIT counts rows: give a whole number of up to 18 digits");
        }
        return new Select.Tail(
                having == null ? null : expressions.expression(having.expression()),
                qualify == null ? null : expressions.expression(qualify.expression()),
                expressions.order(order == null ? null : order.orderBy()),
                limit == null ? null : new Select.Limit(Long.parseLong(limit.stop.getText()), tokens.span(limit)),
                fill == null ? null : expressions.expression(fill.expression()),
                clauses.stream()
                        .filter(clause -> clause.COMMIT() != null)
                        .map(clause -> new Select.Commit(
                                clause.label().stream().map(tokens::name).toList(),
                                expressions.expression(clause.expression()),
                                tokens.span(clause)))
                        .toList(),
                expressions.windows(),
                options(with == null ? null : with.with()));
    }

    List<Script.Option> options(SqlParser.@Nullable WithContext with) {
        return with == null
                ? List.of()
                : with.option().stream()
                        .map(option -> new Script.Option(tokens.name(option.key), value(option)))
                        .toList();
    }

    private Identifier value(SqlParser.OptionContext option) {
        if (option.interval() != null) {
            return tokens.interval(option.interval());
        }
        if (option.sign != null) {
            return new Identifier("-" + option.stop.getText(), tokens.span(option.sign, option.stop));
        }
        if (option.label().isEmpty()) {
            return new Identifier(Tokens.unquoted(option.stop), tokens.span(option.stop));
        }
        return new Identifier(
                option.label().stream()
                        .map(label -> Tokens.unquoted(label.stop))
                        .collect(Collectors.joining(".", "", option.parenthesis == null ? "" : "()")),
                tokens.span(option.label(0).start, option.stop));
    }
}
