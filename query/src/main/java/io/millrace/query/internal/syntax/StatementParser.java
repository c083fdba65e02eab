package io.millrace.query.internal.syntax;

import java.util.BitSet;
import java.util.List;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses one statement, within the limits on its size. */
public final class StatementParser extends SqlParser {
    public static final int MAX_CHARS = 1_000_000;
    public static final int MAX_NESTING = 100;
    public static final int MAX_OPERANDS = 20_000;

    private final SourceText source;
    private int operands;

    private StatementParser(SourceText source, CommonTokenStream tokens) {
        super(tokens);
        this.source = source;
        removeErrorListeners();
        setErrorHandler(new BailErrorStrategy());
        getInterpreter().setPredictionMode(PredictionMode.SLL);
    }

    /** Gives the statement, or throws a {@link Refusal}. */
    public static Statement parse(String sql) {
        SourceText source = checkedText(sql);
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        lexer.removeErrorListeners();
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        try {
            StatementContext tree = new StatementParser(source, tokens).statement();
            return new TreeBuilder(source.withGaps(gaps(tokens.getTokens(), source.length()))).statement(tree);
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
        if ((rule == RULE_primary || isAfterPrefix(context)) && ++operands > MAX_OPERANDS) {
            throw new Refusal(
                    Span.of(source, context.start, context.start),
                    "the query has more than " + MAX_OPERANDS + " operands: split it");
        }
        if (nests(context) && nesting(context) > MAX_NESTING) {
            throw new Refusal(
                    Span.of(source, context.start, context.start),
                    "the expression is nested more than " + MAX_NESTING + " deep: write it with fewer parentheses");
        }
    }

    private static int nesting(ParserRuleContext context) {
        int depth = -1;
        for (ParserRuleContext outer = context; outer != null; outer = outer.getParent()) {
            depth += nests(outer) ? 1 : 0;
        }
        return depth;
    }

    private static boolean nests(ParserRuleContext context) {
        return context instanceof ExpressionContext || isAfterPrefix(context);
    }

    /** Only NOT and the signs make a rule call itself. */
    private static boolean isAfterPrefix(ParserRuleContext context) {
        return context.getParent() != null && context.getParent().getRuleIndex() == context.getRuleIndex();
    }

    private static SourceText checkedText(String sql) {
        if (sql.length() > MAX_CHARS) {
            throw new Refusal(
                    new Span(new SourceText(sql.substring(0, 1000)), 0, 0),
                    "the query has " + sql.length() + " characters, past the limit of " + MAX_CHARS + ": split it");
        }
        SourceText source = new SourceText(sql);
        for (int i = 0; i < source.length(); i++) {
            if (source.at(i) >= Character.MIN_SURROGATE && source.at(i) <= Character.MAX_SURROGATE) {
                throw new Refusal(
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
