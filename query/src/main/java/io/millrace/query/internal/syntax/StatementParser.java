package io.millrace.query.internal.syntax;

import io.millrace.operators.internal.automaton.Automaton;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses a query's text, within the limits on its size. */
public final class StatementParser extends SqlParser {
    public static final int MAX_CHARS = 4_000_000;
    public static final int MAX_NESTING = 100;
    public static final int MAX_OPERANDS = 20_000;
    public static final int MAX_LISTED_VALUES = 200_000;
    public static final int MAX_SOURCES = 200;

    private final SourceText source;
    private int operands;
    private int listedValues;
    private int sources;

    private StatementParser(SourceText source, CommonTokenStream tokens) {
        super(tokens);
        this.source = source;
        removeErrorListeners();
        setErrorHandler(new BailErrorStrategy());
        getInterpreter().setPredictionMode(PredictionMode.SLL);
    }

    /** Gives the script, or throws a {@link ValidationException}. */
    public static Script parse(String sql) {
        return parse(sql, parser -> {
            ScriptContext tree = parser.script();
            BitSet gaps = gaps(((CommonTokenStream) parser.getTokenStream()).getTokens(), parser.source.length());
            return new ScriptBuilder(parser.source.withGaps(gaps)).script(tree);
        });
    }

    /** Refuses all but one whole expression, which is then safe to put into a query. */
    public static void checkExpression(String sql) {
        parse(sql, parser -> parser.ending(parser.expression(), "one expression"));
    }

    /** Like {@link #checkExpression}, for one entry of a select list. */
    public static void checkItem(String sql) {
        parse(sql, parser -> parser.ending(parser.selectItem(), "an expression, and AS with its name"));
    }

    /** Like {@link #checkExpression}, for one entry of MEASURES. */
    public static void checkMeasure(String sql) {
        parse(sql, parser -> {
            parser.expression();
            Token next = parser.getCurrentToken();
            if (next.getType() != AS) {
                throw new ValidationException(
                        Span.of(parser.source, next, next),
                        "a measure is an expression, and AS with its name: write it like LAST(A.price) AS price");
            }
            parser.getTokenStream().consume();
            return parser.ending(parser.label(), "one measure");
        });
    }

    /** Like {@link #checkExpression}, for what stands in PATTERN's parentheses. */
    public static void checkPattern(String sql) {
        SourceText source = checkedText(sql);
        ValidationException.at(new Span(source, 0, source.length()), () -> Automaton.of(sql));
    }

    private <T> T ending(T parsed, String wanted) {
        Token next = getCurrentToken();
        if (next.getType() != Token.EOF) {
            throw new ValidationException(
                    Span.of(source, next, next),
                    "didn't expect " + Span.quote(next.getText()) + " here: write " + wanted);
        }
        return parsed;
    }

    private static <T> T parse(String sql, Function<StatementParser, T> rule) {
        SourceText source = checkedText(sql);
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        lexer.removeErrorListeners();
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        try {
            return rule.apply(new StatementParser(source, tokens));
        } catch (ParseCancellationException e) {
            if (e.getCause() instanceof RecognitionException cause) {
                throw new SyntaxErrors(source, tokens, cause).refusal();
            }
            throw e;
        }
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
        super.enterRule(context, state, rule);
        switch (rule) {
            case RULE_element ->
                check(++listedValues, MAX_LISTED_VALUES, "values in lists: join a table of them instead", context);
            case RULE_source, RULE_statement ->
                check(
                        ++sources,
                        MAX_SOURCES,
                        "statements, and names and subqueries after FROM and JOIN: split it",
                        context);
            case RULE_primary, RULE_step, RULE_star, RULE_member, RULE_option, RULE_tail, RULE_namedWindow ->
                countOperand(context);
            default -> {
                if (isAfterPrefix(context)) {
                    countOperand(context);
                }
            }
        }
        if (nests(context) && nesting(context) > MAX_NESTING) {
            throw new ValidationException(
                    Span.of(source, context.start, context.start),
                    "the query is nested more than " + MAX_NESTING + " deep: write it with fewer parentheses");
        }
    }

    private void countOperand(ParserRuleContext context) {
        check(++operands, MAX_OPERANDS, "operands: split it", context);
    }

    private void check(int count, int limit, String whatAndFix, ParserRuleContext context) {
        if (count > limit) {
            throw new ValidationException(
                    Span.of(source, context.start, context.start),
                    "the query has more than " + limit + " " + whatAndFix);
        }
    }

    /** The outermost query and its expressions are not nested. */
    private static int nesting(ParserRuleContext context) {
        int depth = -2;
        for (ParserRuleContext outer = context; outer != null; outer = outer.getParent()) {
            depth += nests(outer) ? 1 : 0;
        }
        return depth;
    }

    private static boolean nests(ParserRuleContext context) {
        return context instanceof ExpressionContext
                || context instanceof EnclosedContext
                || context instanceof QueryContext
                || isAfterPrefix(context);
    }

    /** Only NOT and the signs make a rule call itself. */
    private static boolean isAfterPrefix(ParserRuleContext context) {
        return context.getParent() != null && context.getParent().getRuleIndex() == context.getRuleIndex();
    }

    private static SourceText checkedText(String sql) {
        if (sql.length() > MAX_CHARS) {
            throw new ValidationException(
                    new Span(new SourceText(sql.substring(0, 1000)), 0, 0),
                    "the query has " + sql.length() + " characters, past the limit of " + MAX_CHARS + ": split it");
        }
        SourceText source = new SourceText(sql);
        for (int i = 0; i < source.length(); i++) {
            if (source.at(i) >= Character.MIN_SURROGATE && source.at(i) <= Character.MAX_SURROGATE) {
                throw new ValidationException(
                        new Span(source, i, i + 1),
                        "the query holds half of a surrogate pair: cut text between whole characters");
            }
        }
        return source;
    }

    private static BitSet gaps(List<Token> tokens, int length) {
        BitSet gaps = new BitSet();
        int end = 0;
        for (Token token : tokens) {
            gaps.set(end, Math.min(length, token.getStartIndex()));
            end = token.getStopIndex() + 1;
        }
        return gaps;
    }
}
