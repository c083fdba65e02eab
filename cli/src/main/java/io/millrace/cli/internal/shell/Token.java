package io.millrace.cli.internal.shell;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A piece of a statement, as far as the shell has to tell them apart to find the statement's end or to complete it. Nothing is refused
 * here: that is for the parsers.
 */
record Token(String text, int start) {
    private static final String QUOTES = "\"'`";

    private static final Pattern OF_PIPES = Pattern.compile(
            String.join(
                    "|",
                    "\\\\\\r?\\n|\\n|\\|\\||&&|->|#\\{\\$[^}\\s]*+}?",
                    "(?<![^\\s|;&>\\]{}])#[^\\n]*+",
                    "\"(?:\\\\.|[^\"])*+\"?|'[^']*+'?|(?<=\\.)`[^`]*+`?",
                    "(?:\\\\ |&(?=\\p{L})|(?!->|#\\{\\$|\\\\\\r?\\n|(?<=\\.)`)[^\\s|;<>{}\\[\\]&\"'])++",
                    "\\S"),
            Pattern.DOTALL);

    private static final Pattern OF_SQL = Pattern.compile(
            "\\n|&&|--[^\\n]*+|/\\*.*?(?:\\*/|\\z)|'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|[\\p{L}\\p{N}_]++|\\S",
            Pattern.DOTALL);

    private static final Pattern CLOSED = Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'.*'|`.*`", Pattern.DOTALL);

    /** The tokens from an index on, read as they are asked for. Comments are left out, but for one that has no end. */
    static Stream<Token> of(String text, int from, boolean isSql) {
        return (isSql ? OF_SQL : OF_PIPES)
                .matcher(text)
                .region(from, text.length())
                .results()
                .map(found -> new Token(found.group(), found.start()))
                .filter(token -> !token.isComment(isSql) || token.isOpen(isSql));
    }

    int end() {
        return start + text.length();
    }

    /** Whether the token is one of these texts, in any letter case. */
    boolean is(String... texts) {
        return Stream.of(texts).anyMatch(text::equalsIgnoreCase);
    }

    boolean isQuoted() {
        return QUOTES.indexOf(text.charAt(0)) >= 0;
    }

    /** Whether it is a quote or a comment whose end is still to come. */
    boolean isOpen(boolean isSql) {
        if (!isSql) {
            return isQuoted() && !CLOSED.matcher(text).matches();
        }
        return isQuoted()
                ? text.length() == 1 || text.charAt(0) != text.charAt(text.length() - 1)
                : text.startsWith("/*") && (text.length() < "/**/".length() || !text.endsWith("*/"));
    }

    private boolean isComment(boolean isSql) {
        return isSql ? text.startsWith("--") || text.startsWith("/*") : text.startsWith("#") && !text.startsWith("#{$");
    }
}
