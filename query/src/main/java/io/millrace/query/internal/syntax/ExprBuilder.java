package io.millrace.query.internal.syntax;

import io.millrace.query.internal.syntax.Expr.LiteralKind;
import io.millrace.query.internal.syntax.Expr.UnaryOperator;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns the parse trees of one SELECT's expressions into {@link Expr}s. Operators that are functions become calls. */
final class ExprBuilder {
    private final Tokens tokens;
    private final Map<String, Over> windows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private boolean inWindowClause;

    ExprBuilder(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Creates a builder that knows the windows that these clauses name. */
    ExprBuilder(Tokens tokens, List<SqlParser.TailContext> clauses) {
        this(tokens);
        inWindowClause = true;
        for (SqlParser.TailContext clause : clauses) {
            for (SqlParser.NamedWindowContext window : clause.namedWindow()) {
                Identifier name = tokens.name(window.label());
                if (windows.put(name.text(), over(window.over())) != null) {
                    throw new ValidationException(
                            name.span(), "two windows are named " + name.quoted() + ": rename one");
                }
            }
        }
        inWindowClause = false;
    }

    List<Over> windows() {
        return List.copyOf(windows.values());
    }

    Expr expression(SqlParser.ExpressionContext tree) {
        return chain(tree.conjunction(), tree.operators, this::conjunction);
    }

    Expr star(SqlParser.StarContext tree) {
        return new Expr.Star(tree.qualifier == null ? null : tokens.name(tree.qualifier), tokens.span(tree));
    }

    Expr.Call window(SqlParser.WindowContext tree) {
        return new Expr.Call(
                tokens.name(tree.start), arguments(tree.arguments(), false), Expr.Modifiers.NONE, tokens.span(tree));
    }

    List<Select.Ordering> order(SqlParser.@Nullable OrderByContext tree) {
        return tree == null
                ? List.of()
                : tree.ordering().stream()
                        .map(entry -> new Select.Ordering(
                                expression(entry.expression()), entry.DESC() != null, entry.FIRST() != null))
                        .toList();
    }

    private Expr conjunction(SqlParser.ConjunctionContext tree) {
        return chain(tree.negation(), tree.operators, this::negation);
    }

    private Expr negation(SqlParser.NegationContext tree) {
        if (tree.NOT() != null) {
            return new Expr.Unary(UnaryOperator.NOT, negation(tree.negation()), tokens.span(tree));
        }
        Expr value = sum(tree.sum());
        SqlParser.ComparisonContext comparison = tree.comparison();
        BinaryOperator operator = comparison == null ? null : BinaryOperator.of(comparison.operator.getText());
        if ((operator == BinaryOperator.EQUAL || operator == BinaryOperator.NOT_EQUAL)
                && comparison.sum().start == comparison.stop
                && comparison.stop.getText().equals("nil")) {
            // StreamSQL writes IS NULL as = nil.
            value = negatedIf(
                    operator == BinaryOperator.NOT_EQUAL,
                    new Expr.Unary(UnaryOperator.IS_NULL, value, tokens.span(tree.start, comparison.stop)));
        } else if (operator != null) {
            value = pair(
                    value,
                    operator,
                    comparison.operator,
                    sum(comparison.sum()),
                    tokens.span(tree.start, comparison.stop));
        } else if (tree.membership() != null) {
            Span span = tokens.span(tree.start, tree.membership().stop);
            value = negatedIf(tree.membership().NOT() != null, membership(value, tree.membership(), span));
        }
        return tree.test() == null
                ? value
                : negatedIf(tree.test().NOT() != null, test(value, tree.test(), tokens.span(tree)));
    }

    private Expr test(Expr value, SqlParser.TestContext test, Span span) {
        if (test.DISTINCT() != null) {
            return pair(value, BinaryOperator.DISTINCT, test.start, sum(test.sum()), span);
        }
        return new Expr.Unary(
                test.NULL() != null
                        ? UnaryOperator.IS_NULL
                        : test.TRUE() != null ? UnaryOperator.IS_TRUE : UnaryOperator.IS_FALSE,
                value,
                span);
    }

    private Expr membership(Expr value, SqlParser.MembershipContext tree, Span span) {
        if (tree.reference() != null) {
            List<Identifier> parts = Stream.concat(
                            Stream.of(tree.reference().name()), tree.reference().label().stream())
                    .map(tokens::name)
                    .toList();
            return call("array_contains", List.of(new Expr.Name(parts, tokens.span(tree.reference())), value), span);
        }
        if (tree.IN() != null) {
            return new Expr.In(value, elements(tree.elements()), span);
        }
        if (tree.BETWEEN() != null) {
            return new Expr.Between(value, sum(tree.sum(0)), sum(tree.sum(1)), span);
        }
        List<Expr> arguments = new ArrayList<>(List.of(value));
        tree.sum().forEach(part -> arguments.add(sum(part)));
        return call(tree.MATCHES() != null ? "regexp_matches" : tree.matcher.getText(), arguments, span);
    }

    private List<Expr> elements(SqlParser.@Nullable ElementsContext tree) {
        List<Expr> elements = new ArrayList<>();
        for (SqlParser.ElementContext element : tree == null ? List.<SqlParser.ElementContext>of() : tree.element()) {
            if (element.TIMESTAMP() != null || element.DATE() != null) {
                elements.add(
                        new Expr.Literal(LiteralKind.TIMESTAMP, Tokens.unquoted(element.stop), tokens.span(element)));
            } else {
                elements.add(
                        element.expression() != null
                                ? expression(element.expression())
                                : literal(element.sign, element.stop));
            }
        }
        return List.copyOf(elements);
    }

    private Expr sum(SqlParser.SumContext tree) {
        return chain(tree.product(), tree.operators, this::product);
    }

    private Expr product(SqlParser.ProductContext tree) {
        return chain(tree.signed(), tree.operators, this::signed);
    }

    private Expr signed(SqlParser.SignedContext tree) {
        if (tree.sign == null) {
            return tree.step().isEmpty() ? primary(tree.primary()) : postfix(tree);
        }
        if (tree.signed().start == tree.stop && tree.stop.getType() == SqlParser.NUMBER) {
            // One literal, since the lowest BIGINT has no positive counterpart.
            return literal(tree.sign, tree.stop);
        }
        UnaryOperator sign = tree.sign.getText().equals("-") ? UnaryOperator.MINUS : UnaryOperator.PLUS;
        return new Expr.Unary(sign, signed(tree.signed()), tokens.span(tree));
    }

    private Expr postfix(SqlParser.SignedContext tree) {
        List<SqlParser.StepContext> all = tree.step();
        Expr base = primary(tree.primary());
        int named = 0;
        if (all.get(0).label() != null
                && (tree.primary().name() != null || tree.start.getType() == SqlParser.DOUBLE_QUOTED)) {
            List<Identifier> parts = new ArrayList<>(List.of(tokens.name(tree.start)));
            for (; named < all.size() && all.get(named).label() != null; named++) {
                parts.add(tokens.name(all.get(named).label()));
            }
            base = new Expr.Name(List.copyOf(parts), tokens.span(tree.start, all.get(named - 1).stop));
        }
        List<Expr.Step> steps = new ArrayList<>();
        for (SqlParser.StepContext step : all.subList(named, all.size())) {
            Span soFar = tokens.span(tree.start, step.stop);
            steps.add(
                    step.type() != null
                            ? new Expr.Cast(tokens.type(step.type()), false, soFar)
                            : new Expr.Index(index(step), soFar));
            if (step.arrow != null && step.arrow.getText().equals("->>")) {
                steps.add(new Expr.Cast(new TypeName(FieldType.STRING, false), false, soFar));
            }
        }
        return steps.isEmpty() ? base : new Expr.Postfix(base, List.copyOf(steps), tokens.span(tree));
    }

    private Expr index(SqlParser.StepContext step) {
        if (step.expression() != null) {
            Expr index = expression(step.expression());
            return index instanceof Expr.Literal key && key.kind() == LiteralKind.DOUBLE_QUOTED
                    ? new Expr.Literal(LiteralKind.STRING, key.text(), key.span())
                    : index;
        }
        if (step.label() != null) {
            return new Expr.Literal(
                    LiteralKind.STRING, tokens.name(step.label()).text(), tokens.span(step.stop));
        }
        if (step.stop.getText().startsWith("'$")) {
            throw ValidationException.unsupported(
                    tokens.span(step.stop), "a whole path after an arrow", "write json_extract(x, '$.a.b') or x.a.b");
        }
        return literal(step.sign, step.stop);
    }

    private Expr primary(SqlParser.PrimaryContext tree) {
        Span span = tokens.span(tree);
        if (tree.literal != null) {
            return literal(null, tree.literal);
        }
        if (tree.time != null) {
            return new Expr.Literal(LiteralKind.TIMESTAMP, Tokens.unquoted(tree.time), span);
        }
        if (tree.interval() != null) {
            return new Expr.Interval(tokens.interval(tree.interval()), span);
        }
        if (tree.choice() != null) {
            return choice(tree.choice());
        }
        if (tree.call() != null) {
            return tree.reach == null
                    ? call(tree.call())
                    : call(tree.reach.getText(), List.of(call(tree.call())), span);
        }
        if (tree.name() != null) {
            return new Expr.Name(List.of(tokens.name(tree.start)), span);
        }
        return tree.expression() == null
                ? new Expr.Array(elements(tree.elements()), span)
                : expression(tree.expression());
    }

    private Expr choice(SqlParser.ChoiceContext tree) {
        return new Expr.Case(
                optional(tree.subject),
                all(tree.tests),
                all(tree.results),
                optional(tree.otherwise),
                tokens.span(tree));
    }

    private Expr call(SqlParser.CallContext tree) {
        SqlParser.ArgumentsContext list = tree.arguments();
        Identifier name = tokens.name(tree.start);
        Span span = tokens.span(tree);
        boolean casts = name.lowerCase().equals("cast") || name.lowerCase().equals("try_cast");
        if (casts
                && list.argument().size() == 1
                && list.argument(0).type() != null
                && list.from == null
                && tree.stop == list.stop) {
            Expr.Cast cast = new Expr.Cast(
                    tokens.type(list.argument(0).type()), name.lowerCase().startsWith("try"), span);
            return new Expr.Postfix(argument(list.argument(0)), List.of(cast), span);
        }
        if (list.from != null
                && list.argument().size() == 1
                && list.argument(0).AS() == null
                && tree.stop == list.stop) {
            List<Expr> arguments = new ArrayList<>(List.of(argument(list.argument(0)), expression(list.from)));
            Stream.ofNullable(optional(list.length)).forEach(arguments::add);
            if (name.lowerCase().equals("extract") && arguments.get(0) instanceof Expr.Name unit) {
                arguments.set(
                        0, new Expr.Literal(LiteralKind.STRING, unit.span().text(), unit.span()));
            }
            if (name.lowerCase().equals("extract") || name.lowerCase().equals("substring")) {
                return call(name.lowerCase().equals("extract") ? "extract" : "substr", arguments, span);
            }
        }
        SqlParser.NullsContext nulls = tree.after == null ? list.nulls() : tree.after;
        return new Expr.Call(
                name,
                arguments(list, name.lowerCase().equals("rules")),
                new Expr.Modifiers(
                        list.DISTINCT() != null,
                        tree.where() == null ? null : expression(tree.where().expression()),
                        nulls == null ? null : nulls.IGNORE() != null,
                        overOf(tree)),
                span);
    }

    private List<Expr> arguments(SqlParser.ArgumentsContext list, boolean takesNames) {
        if (list.from != null) {
            throw misplaced(list.FROM().getSymbol());
        }
        List<Expr> arguments = new ArrayList<>();
        for (SqlParser.ArgumentContext argument : list.argument()) {
            if (argument.AS() != null && !takesNames) {
                throw misplaced(argument.AS().getSymbol());
            }
            arguments.add(
                    argument.AS() == null
                            ? argument(argument)
                            : new Expr.Named(argument(argument), nameOf(argument), tokens.span(argument)));
        }
        return List.copyOf(arguments);
    }

    private Identifier nameOf(SqlParser.ArgumentContext argument) {
        if (argument.quoted != null) {
            return new Identifier(Tokens.unquoted(argument.quoted), tokens.span(argument.quoted));
        }
        if (argument.type().start != argument.stop) {
            throw new ValidationException(
                    tokens.span(argument.type()), "a rule's name is one word: put any other in `backticks`");
        }
        return tokens.name(argument.stop);
    }

    private ValidationException misplaced(Token word) {
        return new ValidationException(
                tokens.span(word),
                "this word stands only in CAST(x AS type), rules(condition AS name), EXTRACT(unit FROM t) and SUBSTRING(s FROM n FOR n):"
                        + " put commas between arguments, and close the call with )");
    }

    private Expr argument(SqlParser.ArgumentContext tree) {
        return tree.star() == null ? expression(tree.expression()) : star(tree.star());
    }

    private @Nullable Over overOf(SqlParser.CallContext call) {
        if (call.OVER() != null && inWindowClause) {
            throw ValidationException.unsupported(
                    tokens.span(call), "OVER inside a WINDOW clause", "compute it in a subquery");
        }
        return call.OVER() == null ? null : call.over() == null ? named(call.label()) : over(call.over());
    }

    private Over named(SqlParser.LabelContext label) {
        Identifier name = tokens.name(label);
        Over over = windows.get(name.text());
        if (over == null) {
            throw new ValidationException(
                    name.span(),
                    "there is no window " + name.quoted() + ". "
                            + (windows.isEmpty()
                                    ? "Name one with WINDOW " + name.text() + " AS (PARTITION BY ...)."
                                    : Suggestions.hint(name.text(), windows.keySet(), "windows")));
        }
        return over;
    }

    private Over over(SqlParser.OverContext tree) {
        Over base = tree.base == null ? new Over(List.of(), List.of(), null, null, List.of()) : named(tree.base);
        return new Over(
                tree.keys.isEmpty() ? base.keys() : all(tree.keys),
                tree.orderBy() == null ? base.order() : order(tree.orderBy()),
                tree.frame() == null ? base.frame() : frame(tree.frame()),
                tree.condition == null ? base.condition() : expression(tree.condition),
                Stream.concat(Stream.of(tokens.span(tree)), base.texts().stream())
                        .toList());
    }

    private Over.Frame frame(SqlParser.FrameContext tree) {
        SqlParser.BoundContext start = tree.bound(0);
        SqlParser.BoundContext end = tree.bound(1);
        if (start.FOLLOWING() != null || (end != null && end.CURRENT() == null)) {
            throw ValidationException.unsupported(
                    tokens.span(start.FOLLOWING() != null ? start : end),
                    "a frame that does not end at the current row",
                    "each row is answered as it comes, so write ... PRECEDING AND CURRENT ROW");
        }
        Expr reach = null;
        if (start.interval() != null) {
            reach = new Expr.Interval(tokens.interval(start.interval()), tokens.span(start.interval()));
        } else if (start.UNBOUNDED() == null) {
            reach = start.CURRENT() == null
                    ? literal(null, start.start)
                    : new Expr.Literal(LiteralKind.NUMBER, "0", tokens.span(start));
        }
        return new Over.Frame(tree.ROWS() != null, reach, tokens.span(tree));
    }

    private @Nullable Expr optional(SqlParser.@Nullable ExpressionContext tree) {
        return tree == null ? null : expression(tree);
    }

    private List<Expr> all(List<SqlParser.ExpressionContext> trees) {
        List<Expr> expressions = new ArrayList<>();
        for (SqlParser.ExpressionContext tree : trees) {
            expressions.add(expression(tree));
        }
        return List.copyOf(expressions);
    }

    private <T extends ParserRuleContext> Expr chain(List<T> operands, List<Token> operators, Function<T, Expr> build) {
        Expr first = build.apply(operands.get(0));
        if (operators.isEmpty()) {
            return first;
        }
        List<Expr.Link> links = new ArrayList<>();
        for (int i = 0; i < operators.size(); i++) {
            T operand = operands.get(i + 1);
            links.add(new Expr.Link(
                    BinaryOperator.of(operators.get(i).getText()),
                    tokens.span(operators.get(i)),
                    build.apply(operand),
                    tokens.span(operands.get(0).start, operand.stop)));
        }
        return new Expr.Chain(
                first, List.copyOf(links), links.get(links.size() - 1).soFar());
    }

    private Expr pair(Expr left, BinaryOperator operator, Token symbol, Expr right, Span span) {
        return new Expr.Chain(left, List.of(new Expr.Link(operator, tokens.span(symbol), right, span)), span);
    }

    private Expr literal(@Nullable Token sign, Token token) {
        LiteralKind kind = switch (token.getType()) {
            case SqlParser.NUMBER -> LiteralKind.NUMBER;
            case SqlParser.STRING -> LiteralKind.STRING;
            case SqlParser.DOUBLE_QUOTED -> LiteralKind.DOUBLE_QUOTED;
            case SqlParser.TRUE -> LiteralKind.TRUE;
            case SqlParser.FALSE -> LiteralKind.FALSE;
            default -> LiteralKind.NULL;
        };
        return sign == null
                ? new Expr.Literal(kind, Tokens.unquoted(token), tokens.span(token))
                : new Expr.Literal(kind, sign.getText() + token.getText(), tokens.span(sign, token));
    }

    private static Expr call(String name, List<Expr> arguments, Span span) {
        return new Expr.Call(new Identifier(name, span), List.copyOf(arguments), Expr.Modifiers.NONE, span);
    }

    private static Expr negatedIf(boolean negated, Expr condition) {
        return negated ? new Expr.Unary(UnaryOperator.NOT, condition, condition.span()) : condition;
    }
}
