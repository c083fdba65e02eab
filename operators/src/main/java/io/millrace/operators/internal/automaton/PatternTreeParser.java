package io.millrace.operators.internal.automaton;

import io.millrace.row.internal.RowText;
import java.util.ArrayList;
import java.util.List;

/** Reads what stands in SQL's {@code PATTERN (...)}. The Java API takes the same text. */
public final class PatternTreeParser {
    private static final int MAX_NESTING = 100;
    private static final int SHOWN_CHARS = 20;
    private static final char END = 0;

    private final String text;
    private int at;
    private int depth;

    private PatternTreeParser(String text) {
        this.text = text;
    }

    /** Throws {@link IllegalArgumentException} for text that is no pattern. */
    public static PatternTree parse(String text) {
        PatternTreeParser parser = new PatternTreeParser(text);
        PatternTree tree = parser.alternatives();
        parser.peek();
        if (parser.at < text.length()) {
            throw parser.unexpected("a variable, or its end");
        }
        return tree;
    }

    private PatternTree alternatives() {
        if (++depth > MAX_NESTING) {
            throw new IllegalArgumentException(
                    "the pattern is nested more than " + MAX_NESTING + " deep: write it with fewer parentheses");
        }
        List<PatternTree> parts = new ArrayList<>();
        do {
            parts.add(inTurn());
        } while (takes('|'));
        depth--;
        return parts.size() == 1 ? parts.get(0) : new PatternTree.OneOf(List.copyOf(parts));
    }

    private PatternTree inTurn() {
        List<PatternTree> parts = new ArrayList<>();
        do {
            parts.add(repeated(primary()));
        } while (peek() != END && "|),-".indexOf(peek()) < 0);
        return parts.size() == 1 ? parts.get(0) : new PatternTree.InTurn(List.copyOf(parts));
    }

    private PatternTree primary() {
        if (peek() == '^' || peek() == '$') {
            throw new IllegalArgumentException("the anchor " + peek()
                    + " is not supported, since a key's rows in a stream have no known first or last: leave it out");
        }
        if (takes('(')) {
            return closedBy(")", peek() == ')' ? new PatternTree.InTurn(List.of()) : alternatives());
        }
        if (beginsExclusion()) {
            takes('{');
            takes('-');
            return closedBy("-}", new PatternTree.Excluded(alternatives()));
        }
        boolean isQuoted = peek() == '"' || peek() == '`';
        String name = isQuoted ? quotedName() : bareName();
        if (isQuoted || !name.equalsIgnoreCase("permute") || !takes('(')) {
            return new PatternTree.Variable(name);
        }
        List<PatternTree> parts = new ArrayList<>();
        do {
            parts.add(alternatives());
        } while (takes(','));
        return closedBy(")", new PatternTree.Permuted(List.copyOf(parts)));
    }

    private PatternTree repeated(PatternTree part) {
        int least;
        int most;
        if (peek() == '{' && !beginsExclusion()) {
            takes('{');
            least = peek() == ',' ? 0 : count();
            most = !takes(',') ? least : peek() == '}' ? PatternTree.Repeated.UNBOUNDED : count();
            closedBy("}", part);
            if (most < Math.max(1, least)) {
                throw new IllegalArgumentException("the pattern repeats a part from " + least + " to " + most
                        + " times: give an upper bound of at least " + Math.max(1, least));
            }
        } else if (peek() == '*' || peek() == '+' || peek() == '?') {
            least = peek() == '+' ? 1 : 0;
            most = peek() == '?' ? 1 : PatternTree.Repeated.UNBOUNDED;
            at++;
        } else {
            return part;
        }
        return new PatternTree.Repeated(part, least, most, !takes('?'));
    }

    private int count() {
        peek();
        int start = at;
        long count = 0;
        for (; at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9'; at++) {
            count = Math.min(10 * count + text.charAt(at) - '0', Automaton.MAX_POSITIONS + 1);
        }
        if (at == start) {
            throw unexpected("a number");
        }
        if (count > Automaton.MAX_POSITIONS) {
            throw Automaton.tooLarge();
        }
        return (int) count;
    }

    private String bareName() {
        int start = at;
        while (at < text.length() && (Character.isLetterOrDigit(text.codePointAt(at)) || text.charAt(at) == '_')) {
            at = text.offsetByCodePoints(at, 1);
        }
        if (at == start || Character.isDigit(text.charAt(start))) {
            at = start;
            throw unexpected("a variable");
        }
        return text.substring(start, at);
    }

    private String quotedName() {
        String quote = text.substring(at, at + 1);
        int end = text.indexOf(quote, at + 1);
        while (end >= 0 && text.startsWith(quote, end + 1)) {
            end = text.indexOf(quote, end + 2);
        }
        if (end <= at + 1) {
            throw unexpected("a name between two quotes");
        }
        String name = text.substring(at + 1, end).replace(quote + quote, quote);
        at = end + 1;
        return name;
    }

    private boolean beginsExclusion() {
        peek();
        int start = at;
        boolean begins = takes('{') && takes('-');
        at = start;
        return begins;
    }

    private PatternTree closedBy(String closing, PatternTree tree) {
        for (int i = 0; i < closing.length(); i++) {
            if (!takes(closing.charAt(i))) {
                throw unexpected(closing);
            }
        }
        return tree;
    }

    private boolean takes(char wanted) {
        boolean isNext = peek() == wanted;
        at += isNext ? 1 : 0;
        return isNext;
    }

    /** The next character that is no space. */
    private char peek() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at < text.length() ? text.charAt(at) : END;
    }

    private IllegalArgumentException unexpected(String wanted) {
        return new IllegalArgumentException("the pattern "
                + (at == text.length()
                        ? "ends"
                        : "has '" + RowText.printable(RowText.shorten(text.substring(at), SHOWN_CHARS)) + "'")
                + " where it needs " + wanted + ": write it like A B+ (C | D){2,3}");
    }
}
