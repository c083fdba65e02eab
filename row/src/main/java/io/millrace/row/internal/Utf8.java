package io.millrace.row.internal;

import org.agrona.concurrent.UnsafeBuffer;

/** Encodes any {@link CharSequence} as UTF-8 with no garbage, which the JDK's encoders can't promise. */
public final class Utf8 {
    /** The {@link #length} of text with an unpaired surrogate. */
    public static final long MALFORMED = -1;

    private Utf8() {}

    public static long length(CharSequence text) {
        long byteCount = 0;
        int i = 0;
        while (i < text.length()) {
            int codePoint = Character.codePointAt(text, i);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                return MALFORMED;
            }
            byteCount += width(codePoint);
            i += Character.charCount(codePoint);
        }
        return byteCount;
    }

    public static void encode(CharSequence text, UnsafeBuffer target, int offset) {
        int at = offset;
        int i = 0;
        while (i < text.length()) {
            int codePoint = Character.codePointAt(text, i);
            int width = width(codePoint);
            for (int part = 0; part < width; part++) {
                target.putByte(at++, byteOf(codePoint, width, part));
            }
            i += Character.charCount(codePoint);
        }
    }

    public static boolean equals(CharSequence text, UnsafeBuffer bytes, int offset, int length) {
        int at = offset;
        int end = offset + length;
        int i = 0;
        while (i < text.length()) {
            int codePoint = Character.codePointAt(text, i);
            int width = width(codePoint);
            for (int part = 0; part < width; part++) {
                if (at == end || bytes.getByte(at++) != byteOf(codePoint, width, part)) {
                    return false;
                }
            }
            i += Character.charCount(codePoint);
        }
        return at == end;
    }

    static int width(int codePoint) {
        return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    }

    static byte byteOf(int codePoint, int width, int part) {
        if (width == 1) {
            return (byte) codePoint;
        }
        int bits = codePoint >> (6 * (width - 1 - part));
        return (byte) (part == 0 ? (0xF00 >> width) | bits : 0x80 | (bits & 0x3F));
    }
}
