package io.millrace.query.internal.redact;

import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.TextPosition;
import io.millrace.row.internal.CardNumbers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stars out what may be a masked field's value in a query that an error shows. Every place in the text stays where it was. */
public final class LiteralHider {
    /** Text in quotes, a name in backticks, or a comment. A doubled quote ends one and begins the next. */
    public static final Pattern QUOTED_OR_COMMENT =
            Pattern.compile("'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|--[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)", Pattern.DOTALL);

    /** Shorter text is far more likely an option or a code than a secret. */
    public static final int MIN_SECRET_CHARS = 6;

    private static final Pattern DECLARES_MASKED = Pattern.compile("\\bMASKED\\b", Pattern.CASE_INSENSITIVE);
    private static final Pattern LONG_NUMBER = Pattern.compile("\\d{9,}+");

    /** What is left of a literal that a message has cut. */
    private static final Pattern CUT = Pattern.compile("(?<=')[^' ]++(?= \\.\\.\\. )|(?<= \\.\\.\\. )[^' ]++(?=')");

    private LiteralHider() {}

    /** Hides all literals that are long enough to be secrets, and all comments. */
    public static String hide(String sql) {
        return hide(sql, -1, new ArrayList<>());
    }

    /**
     * The diagnostic with its query's literals hidden, but for one that it points at. Unless the query is known to read masked fields, or declares some, only
     * numbers that could be a card's are.
     */
    public static Diagnostic hide(Diagnostic diagnostic, boolean readsMasked) {
        TextPosition place = diagnostic.place().orElseThrow();
        String message = diagnostic.message();
        String text;
        if (readsMasked || DECLARES_MASKED.matcher(place.text()).find()) {
            List<String> hidden = new ArrayList<>();
            text = hide(place.text(), place.offset(), hidden);
            for (String literal : hidden) {
                message = message.replace(literal, starredInside(literal));
            }
            message = starred(LONG_NUMBER, starred(CUT, message));
        } else {
            text = CardNumbers.starredIn(place.text());
            message = CardNumbers.starredIn(message);
        }
        int offset = text.offsetByCodePoints(0, place.text().codePointCount(0, place.offset()));
        return diagnostic.withMessage(message).withPlace(Optional.of(new TextPosition(text, offset)));
    }

    private static String hide(String sql, int shownOffset, List<String> hidden) {
        return starred(LONG_NUMBER, QUOTED_OR_COMMENT.matcher(sql).replaceAll(found -> {
            String part = found.group();
            boolean isComment = part.charAt(0) == '-' || part.charAt(0) == '/';
            boolean isShown = part.charAt(0) == '`'
                    || part.length() < MIN_SECRET_CHARS + 2
                    || (found.start() == shownOffset && isClosed(part));
            if (!isComment && !isShown) {
                hidden.add(part);
            }
            return Matcher.quoteReplacement(
                    isComment ? part.replaceAll("[^\\s/*-]", "*") : isShown ? part : starredInside(part));
        }));
    }

    private static boolean isClosed(String quoted) {
        return quoted.charAt(quoted.length() - 1) == quoted.charAt(0);
    }

    private static String starredInside(String quoted) {
        return quoted.replaceAll("[^'\"\\r\\n]", "*");
    }

    private static String starred(Pattern secret, String text) {
        return secret.matcher(text).replaceAll(LiteralHider::stars);
    }

    private static String stars(MatchResult found) {
        return "*".repeat(found.group().length());
    }
}
