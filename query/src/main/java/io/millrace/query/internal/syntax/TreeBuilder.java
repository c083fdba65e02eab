package io.millrace.query.internal.syntax;

import io.millrace.query.internal.syntax.Expr.LiteralKind;
import io.millrace.query.internal.syntax.Expr.UnaryOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Turns ANTLR's parse tree into a {@link Statement}, so that nothing else depends on the grammar's shape. */
final class TreeBuilder {
    private final SourceText source;

    TreeBuilder(SourceText source) {
        this.source = source;
    }

    Statement statement(SqlParser.StatementContext tree) {
        List<Expr> groupBy = new ArrayList<>();
        if (tree.groupBy() != null) {
            groupBy.addAll(expressions(tree.groupBy().expression()));
        }
        if (tree.window() != null) {
            groupBy.add(call(tree.window(), tree.window().arguments()));
        }
        return new Statement(
                tree.selectItem().stream().map(this::item).toList(),
                name(tree.input.start),
                tree.alias() == null ? null : name(tree.alias().stop),
                tree.where() == null ? null : expression(tree.where().expression()),
                List.copyOf(groupBy),
                tree.having() == null ? null : expression(tree.having().expression()),
                tree.with() == null
                        ? List.of()
                        : tree.with().option().stream().map(this::option).toList());
    }

    private Statement.Item item(SqlParser.SelectItemContext item) {
        if (item.star != null) {
            return new Statement.Star(item.qualifier == null ? null : name(item.qualifier.start), span(item));
        }
        Expr expression = expression(item.expression());
        if (item.alias() != null) {
            return new Statement.Selected(expression, name(item.alias().stop), true, span(item));
        }
        Word name = expression instanceof Expr.Name field
                ? field.name()
                : new Word(span(item).text(), span(item));
        return new Statement.Selected(expression, name, false, span(item));
    }

    private Statement.Option option(SqlParser.OptionContext option) {
        Word value = option.sign == null
                ? new Word(unquoted(option.stop), span(option.stop))
                : new Word("-" + option.stop.getText(), Span.of(source, option.sign, option.stop));
        return new Statement.Option(name(option.key.start), value);
    }

    private List<Expr> expressions(List<SqlParser.ExpressionContext> trees) {
        List<Expr> expressions = new ArrayList<>();
        for (SqlParser.ExpressionContext tree : trees) {
            expressions.add(expression(tree));
        }
        return List.copyOf(expressions);
    }

    private Expr expression(SqlParser.ExpressionContext tree) {
        return chain(tree.conjunction(), tree.operators, this::conjunction);
    }

    private Expr conjunction(SqlParser.ConjunctionContext tree) {
        return chain(tree.negation(), tree.operators, this::negation);
    }

    private Expr negation(SqlParser.NegationContext tree) {
        if (tree.NOT() != null) {
            return new Expr.Unary(UnaryOperator.NOT, negation(tree.negation()), span(tree));
        }
        SqlParser.PredicateContext predicate = tree.predicate();
        Expr compared = chain(predicate.sum(), predicate.operators, this::sum);
        if (predicate.IS() == null) {
            return compared;
        }
        return new Expr.Unary(
                predicate.NOT() == null ? UnaryOperator.IS_NULL : UnaryOperator.IS_NOT_NULL, compared, span(tree));
    }

    private Expr sum(SqlParser.SumContext tree) {
        return chain(tree.product(), tree.operators, this::product);
    }

    private Expr product(SqlParser.ProductContext tree) {
        return chain(tree.signed(), tree.operators, this::signed);
    }

    private Expr signed(SqlParser.SignedContext tree) {
        if (tree.sign == null) {
            return primary(tree.primary());
        }
        Token next = tree.signed().start;
        if (next.getType() == SqlParser.NUMBER) {
            // One literal, since the least BIGINT has no positive twin.
            return new Expr.Literal(LiteralKind.NUMBER, tree.sign.getText() + next.getText(), span(tree));
        }
        UnaryOperator sign = tree.sign.getText().equals("-") ? UnaryOperator.MINUS : UnaryOperator.PLUS;
        return new Expr.Unary(sign, signed(tree.signed()), span(tree));
    }

    private Expr primary(SqlParser.PrimaryContext tree) {
        if (tree.literal != null) {
            return new Expr.Literal(literalKind(tree.literal), unquoted(tree.literal), span(tree));
        }
        if (tree.time != null) {
            return new Expr.Literal(LiteralKind.TIMESTAMP, unquoted(tree.time), span(tree));
        }
        if (tree.call() != null) {
            return call(tree, tree.call().arguments());
        }
        if (tree.name() != null) {
            return new Expr.Name(tree.label() == null ? null : name(tree.start), name(tree.stop), span(tree));
        }
        return expression(tree.expression());
    }

    private Expr call(ParserRuleContext call, SqlParser.ArgumentsContext arguments) {
        return new Expr.Call(name(call.start), expressions(arguments.expression()), arguments.star != null, span(call));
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
                    span(operators.get(i)),
                    build.apply(operand),
                    Span.of(source, operands.get(0).start, operand.stop)));
        }
        return new Expr.Chain(
                first, List.copyOf(links), links.get(links.size() - 1).soFar());
    }

    private static LiteralKind literalKind(Token token) {
        return switch (token.getType()) {
            case SqlParser.NUMBER -> LiteralKind.NUMBER;
            case SqlParser.STRING -> LiteralKind.STRING;
            case SqlParser.DOUBLE_QUOTED -> LiteralKind.DOUBLE_QUOTED;
            case SqlParser.TRUE -> LiteralKind.TRUE;
            case SqlParser.FALSE -> LiteralKind.FALSE;
            default -> LiteralKind.NULL;
        };
    }

    private Word name(Token token) {
        String name = unquoted(token);
        if (name.isEmpty()) {
            throw new Refusal(span(token), "this name is empty: write one between the quotes");
        }
        return new Word(name, span(token));
    }

    private static String unquoted(Token token) {
        String text = token.getText();
        int type = token.getType();
        if (type != SqlParser.STRING && type != SqlParser.DOUBLE_QUOTED && type != SqlParser.BACKTICKED) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote.repeat(2), quote);
    }

    private Span span(ParserRuleContext tree) {
        return Span.of(source, tree.start, tree.stop);
    }

    private Span span(Token token) {
        return Span.of(source, token, token);
    }
}
