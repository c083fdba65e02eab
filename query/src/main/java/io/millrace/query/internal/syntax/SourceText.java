package io.millrace.query.internal.syntax;

import java.util.BitSet;

/** A query's text, indexed by code point as the lexer indexes it. Immutable. */
final class SourceText {
    private static final int EXCERPT_REACH = 50;

    private final int[] codePoints;
    private final BitSet gaps;

    SourceText(String text) {
        this(text.codePoints().toArray(), new BitSet());
    }

    private SourceText(int[] codePoints, BitSet gaps) {
        this.codePoints = codePoints;
        this.gaps = gaps;
    }

    /** The same text, knowing which of its places are spaces and comments between tokens. */
    SourceText withGaps(BitSet newGaps) {
        return new SourceText(codePoints, newGaps);
    }

    int length() {
        return codePoints.length;
    }

    int at(int index) {
        return codePoints[index];
    }

    /** A part of the text, with one space for each gap. */
    String text(int start, int end) {
        StringBuilder text = new StringBuilder();
        for (int i = start; i < end; i++) {
            if (!gaps.get(i)) {
                text.appendCodePoint(codePoints[i]);
            } else if (i == start || !gaps.get(i - 1)) {
                text.append(' ');
            }
        }
        return text.toString();
    }

    int line(int index) {
        int line = 1;
        for (int i = 0; i < index; i++) {
            boolean startsPair = codePoints[i] == '\r' && i + 1 < length() && codePoints[i + 1] == '\n';
            line += isBreak(i) && !startsPair ? 1 : 0;
        }
        return line;
    }

    int column(int index) {
        int lineStart = index;
        while (lineStart > 0 && !isBreak(lineStart - 1)) {
            lineStart--;
        }
        return index - lineStart + 1;
    }

    /** The line that holds an index, cut around it if long, and below it a caret. */
    String excerpt(int index) {
        int lineStart = index - column(index) + 1;
        int lineEnd = index;
        while (lineEnd < length() && !isBreak(lineEnd)) {
            lineEnd++;
        }
        boolean whole = lineEnd - lineStart <= 2 * EXCERPT_REACH;
        int from = whole ? lineStart : Math.max(lineStart, index - EXCERPT_REACH);
        int to = whole ? lineEnd : Math.min(lineEnd, index + EXCERPT_REACH);
        String lead = from > lineStart ? "  ..." : "  ";
        return lead + Span.printable(new String(codePoints, from, to - from)) + (to < lineEnd ? "..." : "") + "\n"
                + " ".repeat(lead.length() + index - from) + "^";
    }

    private boolean isBreak(int index) {
        return codePoints[index] == '\n' || codePoints[index] == '\r';
    }
}
