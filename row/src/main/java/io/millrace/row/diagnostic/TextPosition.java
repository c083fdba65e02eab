package io.millrace.row.diagnostic;

import io.millrace.row.internal.CardNumbers;
import io.millrace.row.internal.RowText;

/**
 * A place in a text that a user wrote. Immutable.
 *
 * @param offset the index of the char that follows it
 */
public record TextPosition(String text, int offset) {
    private static final int EXCERPT_REACH = 50;

    /** Its line, from 1. */
    public int line() {
        int line = 1;
        for (int i = 0; i < offset; i++) {
            line += isBreak(i) && !text.startsWith("\r\n", i) ? 1 : 0;
        }
        return line;
    }

    /** Its column, in Unicode characters from 1. */
    public int column() {
        return text.codePointCount(lineStart(), offset) + 1;
    }

    /** Its line, cut around it if that is long, and below that a caret. What could be a card's number is starred out. */
    public String excerpt() {
        int lineEnd = offset;
        while (lineEnd < text.length() && !isBreak(lineEnd)) {
            lineEnd++;
        }
        int[] line = CardNumbers.starredIn(text.substring(lineStart(), lineEnd))
                .codePoints()
                .toArray();
        int caret = column() - 1;
        boolean whole = line.length <= 2 * EXCERPT_REACH;
        int from = whole ? 0 : Math.max(0, caret - EXCERPT_REACH);
        int to = whole ? line.length : Math.min(line.length, caret + EXCERPT_REACH);
        String lead = from > 0 ? "  ..." : "  ";
        return lead + RowText.printable(new String(line, from, to - from)) + (to < line.length ? "..." : "") + "\n"
                + " ".repeat(lead.length() + caret - from) + "^";
    }

    /** The line and the column, and then the excerpt. */
    @Override
    public String toString() {
        return "at line " + line() + ", column " + column() + ":\n" + excerpt();
    }

    private int lineStart() {
        int start = offset;
        while (start > 0 && !isBreak(start - 1)) {
            start--;
        }
        return start;
    }

    private boolean isBreak(int index) {
        return text.charAt(index) == '\n' || text.charAt(index) == '\r';
    }
}
