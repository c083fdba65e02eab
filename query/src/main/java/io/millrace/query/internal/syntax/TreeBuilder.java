package io.millrace.query.internal.syntax;

import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns ANTLR's parse tree into a {@link Script}, so that nothing else depends on the grammar's shape. */
final class TreeBuilder {
    private final Tokens tokens;

    TreeBuilder(SourceText source) {
        this.tokens = new Tokens(source);
    }

    Script script(SqlParser.ScriptContext tree) {
        List<Script.Declared> declared = new ArrayList<>();
        List<Script.View> views = new ArrayList<>();
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Script.Union result = null;
        for (SqlParser.StatementContext statement : tree.statement()) {
            if (result != null) {
                throw new ValidationException(
                        tokens.span(statement),
                        "a statement follows the SELECT that gives the results: put each CREATE first, and either join"
                                + " SELECTs with UNION ALL or name the earlier ones with CREATE VIEW name AS");
            }
            if (statement.kind == null) {
                result = union(statement.query());
            } else if (statement.query() != null) {
                views.add(new Script.View(newName(statement.label(), names), union(statement.query())));
            } else {
                declared.add(declared(statement, newName(statement.label(), names)));
            }
        }
        if (result == null) {
            throw new ValidationException(
                    tokens.span(tree.statement(tree.statement().size() - 1)), "no SELECT follows this CREATE: add one");
        }
        return new Script(List.copyOf(declared), List.copyOf(views), result);
    }

    private Identifier newName(SqlParser.LabelContext label, Set<String> names) {
        Identifier name = tokens.name(label);
        if (!names.add(name.text())) {
            throw new ValidationException(name.span(), name.quoted() + " is declared twice: rename one");
        }
        return name;
    }

    private Script.Declared declared(SqlParser.StatementContext tree, Identifier name) {
        if (tree.kind.getType() == SqlParser.VIEW) {
            throw new ValidationException(
                    name.span(), "the view " + name.quoted() + " has no query: add AS SELECT ...");
        }
        List<Script.Option> options = new ArrayList<>(options(tree.with()));
        Schema.Builder columns = null;
        for (SqlParser.MemberContext member : tree.member()) {
            if (member.time != null) {
                options.addAll(watermark(member));
                continue;
            }
            Identifier column = tokens.name(member.column);
            FieldType type = tokens.type(member.type()).type();
            try {
                columns = (columns == null ? Schema.builder() : columns).field(column.text(), type);
            } catch (IllegalArgumentException e) {
                throw new ValidationException(column.span(), String.valueOf(e.getMessage()));
            }
        }
        return new Script.Declared(
                name,
                tree.kind.getType() == SqlParser.TABLE,
                columns == null ? null : columns.build(),
                List.copyOf(options));
    }

    /** Flink's {@code WATERMARK FOR ts AS ts - INTERVAL '5' SECOND}, as the options that say the same. */
    private List<Script.Option> watermark(SqlParser.MemberContext member) {
        Identifier field = tokens.name(member.time);
        Expr rule = new ExprBuilder(tokens).expression(member.expression());
        Expr base = rule;
        Identifier disorder = new Identifier("0", rule.span());
        if (rule instanceof Expr.Chain chain
                && chain.links().size() == 1
                && chain.links().get(0).operator() == BinaryOperator.SUBTRACT
                && chain.links().get(0).operand() instanceof Expr.Interval interval) {
            base = chain.first();
            disorder = interval.text();
        }
        if (!(base instanceof Expr.Name name && name.parts().get(0).text().equalsIgnoreCase(field.text()))) {
            throw new ValidationException(
                    rule.span(), "a watermark trails its own field: write " + field.text() + " - INTERVAL '5' SECOND");
        }
        return List.of(
                new Script.Option(new Identifier("TIMESTAMP", field.span()), field),
                new Script.Option(new Identifier("MAXOUTOFORDERNESS", disorder.span()), disorder));
    }

    private Script.Union union(SqlParser.QueryContext tree) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<Script.View> views = new ArrayList<>();
        for (SqlParser.ViewContext view : tree.view()) {
            views.add(new Script.View(newName(view.label(), names), union(view.query())));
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
                tail = new Select.Tail(tail.having(), tail.qualify(), tail.order(), null, tail.options());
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
                new Select.Source(null, union(branch.query()), null, span),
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

    private Select.Source source(SqlParser.SourceContext tree) {
        Identifier name = tree.label() == null ? null : tokens.name(tree.label());
        if (name != null && name.text().isBlank()) {
            throw new ValidationException(name.span(), "the input's name is blank: give it one");
        }
        return new Select.Source(
                name,
                name == null ? union(tree.query()) : null,
                tree.alias() == null ? null : tokens.name(tree.alias()),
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
            } else if (entry instanceof Expr.Call call && key.start.getType() == SqlParser.WINDOW_NAME) {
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
            if (byWord.put(clause.start.getType(), clause) != null) {
                throw new ValidationException(
                        tokens.span(clause),
                        clause.start.getText().toUpperCase(Locale.ROOT) + " is given twice: keep one");
            }
        }
        SqlParser.TailContext having = byWord.get(SqlParser.HAVING);
        SqlParser.TailContext qualify = byWord.get(SqlParser.QUALIFY);
        SqlParser.TailContext order = byWord.get(SqlParser.ORDER);
        SqlParser.TailContext limit = byWord.get(SqlParser.LIMIT);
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
                options(with == null ? null : with.with()));
    }

    private List<Script.Option> options(SqlParser.@Nullable WithContext with) {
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
