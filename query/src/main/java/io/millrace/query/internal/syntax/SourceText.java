package io.millrace.query.internal.syntax;

import io.millrace.row.diagnostic.TextPosition;
import java.util.BitSet;

/** A query's text, indexed by code point as the lexer indexes it. Immutable. */
final class SourceText {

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

    TextPosition position(int index) {
        String text = new String(codePoints, 0, length());
        return new TextPosition(text, text.offsetByCodePoints(0, index));
    }
}
