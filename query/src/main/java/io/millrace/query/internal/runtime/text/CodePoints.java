package io.millrace.query.internal.runtime.text;

import io.millrace.row.internal.Text;

/** Steps through UTF-8 by code points. Indexes count bytes. Bytes that are not UTF-8 are never read past. */
public final class CodePoints {
    private static final int REPLACEMENT = 0xFFFD;

    private CodePoints() {}

    public static long count(Text text) {
        return countBefore(text, text.length());
    }

    static int countBefore(Text text, int end) {
        int count = 0;
        for (int at = 0; at < end; at = next(text, at)) {
            count++;
        }
        return count;
    }

    static int next(Text text, int index) {
        int at = index + 1;
        while (at < text.length() && isContinuation(text.byteAt(at))) {
            at++;
        }
        return at;
    }

    static int previous(Text text, int index) {
        int at = index - 1;
        while (at > 0 && isContinuation(text.byteAt(at))) {
            at--;
        }
        return at;
    }

    /** The index this many code points on, or else the end. */
    static int skip(Text text, int from, long count) {
        int at = from;
        for (long left = count; left > 0 && at < text.length(); left--) {
            at = next(text, at);
        }
        return at;
    }

    static int at(Text text, int index) {
        int lead = text.byteAt(index);
        if (lead < 0x80) {
            return lead;
        }
        int byteCount = Integer.numberOfLeadingZeros(~lead << 24);
        if (byteCount < 2 || byteCount > 4 || index + byteCount > text.length()) {
            return REPLACEMENT;
        }
        int codePoint = lead & (0x7F >> byteCount);
        for (int i = 1; i < byteCount; i++) {
            codePoint = (codePoint << 6) | (text.byteAt(index + i) & 0x3F);
        }
        return codePoint > Character.MAX_CODE_POINT ? REPLACEMENT : codePoint;
    }

    private static boolean isContinuation(int unit) {
        return (unit & 0xC0) == 0x80;
    }
}
