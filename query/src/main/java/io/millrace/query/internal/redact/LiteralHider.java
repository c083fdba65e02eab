package io.millrace.query.internal.redact;

import io.millrace.row.MaskKey;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.TextPosition;
import io.millrace.row.internal.CardNumbers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stars out what may be a masked field's value in a query, a pipe or a pipeline file that an error shows. Every place in the text stays where it was. */
public final class LiteralHider {
    /** In SQL: text in quotes, a name in backticks, or a comment. A doubled quote ends one and begins the next. */
    public static final Pattern QUOTED_OR_COMMENT =
            Pattern.compile("'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|--[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)", Pattern.DOTALL);

    /** Shorter text is far more likely an option or a code than a secret. */
    public static final int MIN_SECRET_CHARS = 6;

    private static final String ESCAPING_STRING = "\"(?:[^\"\\\\]++|\\\\.)*+\"?";
    private static final String BLOCK_COMMENT = "/\\*.*?(?:\\*/|\\z)";

    /** In a pipe, where two dashes begin a flag, or in a node's expression. */
    private static final Pattern PIPE_PART = Pattern.compile(
            "'[^']*+'?|" + ESCAPING_STRING + "|`[^`]*+`?|(?<!\\S)(?:#|--(?![a-z])|/\\*\\s)[^\\r\\n]*+", Pattern.DOTALL);

    /** A word outside all strings is what a stray quote has left of one. */
    private static final Pattern JSON_PART = Pattern.compile(
            ESCAPING_STRING + "|//[^\\r\\n]*+|" + BLOCK_COMMENT + "|[^\\s\"{}\\[\\]:,]{6,}+", Pattern.DOTALL);

    private static final Pattern JSON_START =
            Pattern.compile("(?s)(?:\\s|\\uFEFF|//[^\\r\\n]*+|" + BLOCK_COMMENT + ")*+\\{");
    private static final Pattern SQL_START =
            Pattern.compile("(?i)\\s*+(?:--|/\\*|\\(|(?:SELECT|WITH|CREATE|INSERT)\\b)");
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\[\"\\\\nrt]");
    private static final Pattern DECLARES_MASKED = Pattern.compile("(?i)(?:[\\s)]|\\\\[nrt])MASKED\\b");
    private static final Pattern LONG_NUMBER = Pattern.compile("\\d{9,}+");

    /** What is left of a literal that a message has cut. */
    private static final Pattern CUT = Pattern.compile("(?<=')[^' ]++(?= \\.\\.\\. )|(?<= \\.\\.\\. )[^' ]++(?=')");

    private final BitSet starred = new BitSet();
    private final List<String> literals = new ArrayList<>();

    private LiteralHider() {}

    /** Whether a query, a pipe, a file or a schema's text may declare a masked field. */
    public static boolean declaresMasked(String text) {
        return DECLARES_MASKED.matcher(text).find();
    }

    /**
     * The diagnostic with its text's comments and longer literals hidden. Unless that text is known to read masked fields, or declares some, only numbers
     * that could be a card's are.
     */
    public static Diagnostic hide(Diagnostic diagnostic, boolean readsMasked) {
        if (diagnostic.place().isEmpty()) {
            return diagnostic;
        }
        TextPosition place = diagnostic.place().get();
        String message = CardNumbers.starredIn(diagnostic.message());
        String text = CardNumbers.starredIn(place.text());
        if (readsMasked || declaresMasked(text)) {
            LiteralHider hider = new LiteralHider();
            hider.search(text, 0);
            text = starred(LONG_NUMBER, hider.applyTo(text));
            for (String literal : hider.literals) {
                String stars = "*".repeat(literal.length());
                message = message.replace("'" + literal + "'", "'" + stars + "'")
                        .replace('"' + literal + '"', '"' + stars + '"');
            }
            message = starred(LONG_NUMBER, starred(CUT, message));
        }
        int offset = text.offsetByCodePoints(0, place.text().codePointCount(0, place.offset()));
        return diagnostic.withMessage(message).withPlace(Optional.of(new TextPosition(text, offset)));
    }

    /** @param base where this text starts in the whole */
    private void search(String text, int base) {
        boolean isJson = base == 0 && JSON_START.matcher(text).lookingAt();
        Pattern parts = isJson ? JSON_PART : SQL_START.matcher(text).lookingAt() ? QUOTED_OR_COMMENT : PIPE_PART;
        for (Matcher found = parts.matcher(text); found.find(); ) {
            String part = found.group();
            char quote = part.charAt(0);
            int start = base + found.start();
            if (quote == '"' || (quote == '\'' && !isJson)) {
                boolean isClosed = part.length() > 1 && part.charAt(part.length() - 1) == quote;
                String content = part.substring(1, part.length() - (isClosed ? 1 : 0));
                if (isJson || declaresMasked(content)) {
                    search(quote == '"' ? unescaped(content) : content, start + 1);
                } else if (content.length() >= MIN_SECRET_CHARS && !MaskKey.isToken(content)) {
                    starred.set(start + 1, start + 1 + content.length());
                    literals.add(content.strip());
                }
            } else if (quote != '`') {
                starred.set(start + 1, start + part.length());
            }
        }
    }

    /** An escape becomes a space and what it stands for, so that no place moves. */
    private static String unescaped(String content) {
        return JSON_ESCAPE.matcher(content).replaceAll(found -> switch (found.group()
                .charAt(1)) {
            case '"' -> " \"";
            case '\\' -> "  ";
            case 't' -> " \t";
            default -> " \n";
        });
    }

    private String applyTo(String text) {
        StringBuilder shown = new StringBuilder();
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int letter = text.codePointAt(at);
            boolean isMark = "\r\n'\"".indexOf(letter) >= 0 || (letter == '-' && at > 0 && !starred.get(at - 1));
            shown.appendCodePoint(starred.get(at) && !isMark ? '*' : letter);
        }
        return shown.toString();
    }

    private static String starred(Pattern secret, String text) {
        return secret.matcher(text).replaceAll(found -> "*".repeat(found.group().length()));
    }
}
