package io.millrace.query.internal.runtime.text;

import io.millrace.row.internal.Text;

/** Finds one text in another, in linear time. One thread owns it, and it allocates only to grow. */
final class SubstringFinder {
    /** Up to this length, trying each place is quicker than making a table. */
    private static final int MAX_SHORT_BYTES = 16;

    private int[] borders = {};

    /** The first index of the part at or after {@code from}, or -1. */
    int find(Text text, Text part, int from) {
        int last = text.length() - part.length();
        if (part.length() > MAX_SHORT_BYTES && from <= last) {
            return findLong(text, part, from);
        }
        for (int at = from; at <= last; at++) {
            if (standsAt(text, part, at)) {
                return at;
            }
        }
        return -1;
    }

    /** Whether the part occurs at this index. The text must be long enough. */
    static boolean standsAt(Text text, Text part, int index) {
        for (int i = 0; i < part.length(); i++) {
            if (text.byteAt(index + i) != part.byteAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Knuth, Morris and Pratt's search. */
    private int findLong(Text text, Text part, int from) {
        if (borders.length < part.length()) {
            borders = new int[Math.max(part.length(), 2 * borders.length)];
        }
        for (int i = 1; i < part.length(); i++) {
            borders[i] = extended(part, borders[i - 1], part.byteAt(i));
        }
        int matched = 0;
        for (int at = from; at < text.length(); at++) {
            matched = extended(part, matched, text.byteAt(at));
            if (matched == part.length()) {
                return at + 1 - matched;
            }
        }
        return -1;
    }

    private int extended(Text part, int matched, int unit) {
        int length = matched;
        while (length > 0 && part.byteAt(length) != unit) {
            length = borders[length - 1];
        }
        return part.byteAt(length) == unit ? length + 1 : 0;
    }
}
