package io.millrace.query.internal.mask;

import io.millrace.query.internal.redact.LiteralHider;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.row.MaskKey;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Collects the literals that stand for a masked field's values, while a query is planned on trial. One thread owns it. */
public final class ClearLiterals {
    private final Map<Integer, Expr.Literal> found = new TreeMap<>();

    public void add(Expr.Literal literal) {
        found.put(literal.span().start(), literal);
    }

    /**
     * The edits that leave no clear value in the query, in order. Comments go too, since a value that is commented out can't be told from other words.
     *
     * @param unbound the expressions of views and columns that nothing reads, whose types are never known
     * @param key asked only if there is a literal to replace
     */
    public List<TextEdit> edits(String sql, Stream<Expr> unbound, Supplier<MaskKey> key) {
        Map<Integer, TextEdit> edits = new TreeMap<>();
        Consumer<TextEdit> add = edit -> edits.put(edit.start(), edit);
        unbound.flatMap(ClearLiterals::literalsIn)
                .filter(literal -> literal.text().length() >= LiteralHider.MIN_SECRET_CHARS
                        && literal.kind() != Expr.LiteralKind.TIMESTAMP)
                .forEach(literal ->
                        add.accept(replacing(literal, literal.kind() == Expr.LiteralKind.NUMBER ? "0" : "''")));
        for (Expr.Literal literal : found.values()) {
            add.accept(replacing(literal, "'" + key.get().token(literal.text()) + "'"));
        }
        Matcher parts = LiteralHider.QUOTED_OR_COMMENT.matcher(sql);
        for (int index = 0, place = 0; parts.find(); index = parts.end()) {
            int start = place + sql.codePointCount(index, parts.start());
            place = start + sql.codePointCount(parts.start(), parts.end());
            if (sql.startsWith("--", parts.start()) || sql.startsWith("/*", parts.start())) {
                add.accept(new TextEdit(start, place, " " + parts.group().replaceAll("[^\\r\\n]", "")));
            }
        }
        return List.copyOf(edits.values());
    }

    /** The tokens that a query has as literals. */
    public static Stream<String> tokensIn(String sql) {
        return LiteralHider.QUOTED_OR_COMMENT
                .matcher(sql)
                .results()
                .filter(part -> part.group().length() > 2
                        && (part.group().startsWith("'") || part.group().startsWith("\"")))
                .map(part -> part.group().substring(1, part.group().length() - 1))
                .filter(MaskKey::isToken);
    }

    private static TextEdit replacing(Expr.Literal literal, String text) {
        return new TextEdit(literal.span().start(), literal.span().end(), text);
    }

    private static Stream<Expr.Literal> literalsIn(Expr expression) {
        if (expression instanceof Expr.Literal literal) {
            return Stream.of(literal);
        }
        Stream<Expr> ofOver =
                expression instanceof Expr.Call call && call.modifiers().over() != null
                        ? call.modifiers().over().expressions().stream()
                        : Stream.empty();
        return Stream.concat(expression.children().stream(), ofOver).flatMap(ClearLiterals::literalsIn);
    }
}
