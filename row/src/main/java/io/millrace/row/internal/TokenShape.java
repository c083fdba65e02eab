package io.millrace.row.internal;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * The text of a masked field's token. Journals store it, so it can never change.
 *
 * <pre>
 * | m# | the key's mark: 6 | the first 96 bits of HMAC-SHA256: 16 |      in base64url
 * </pre>
 */
public final class TokenShape {
    /** As many as a short key's slot holds. */
    public static final int LENGTH = 24;

    /** No number, formula, comment or base64 text begins so. */
    public static final String PREFIX = "m#";

    /** Where the digits that depend on the value begin. All tokens of one key are alike before that. */
    public static final int HASH_START = 8;

    private TokenShape() {}

    public static boolean isToken(CharSequence text) {
        boolean fits = text.length() == LENGTH;
        for (int i = 0; fits && i < LENGTH; i++) {
            fits = fitsAt(i, text.charAt(i));
        }
        return fits;
    }

    public static boolean isToken(UnsafeBuffer utf8, int offset, int length) {
        boolean fits = length == LENGTH;
        for (int i = 0; fits && i < LENGTH; i++) {
            fits = fitsAt(i, utf8.getByte(offset + i));
        }
        return fits;
    }

    /** Whether a field that is not NULL has a token's length and prefix, which is quicker to tell than {@link #isToken}. */
    public static boolean beginsAsToken(RowBytes row, int slotOffset) {
        return row.bytesLength(slotOffset) == LENGTH
                && (short) row.wordAt(row.bytesStart(slotOffset)) == (PREFIX.charAt(1) << Byte.SIZE | PREFIX.charAt(0));
    }

    /** Whether two tokens have one key's mark. */
    public static boolean shareKey(String token, String other) {
        return token.regionMatches(0, other, 0, HASH_START);
    }

    private static boolean fitsAt(int index, int unit) {
        if (index < PREFIX.length()) {
            return unit == PREFIX.charAt(index);
        }
        return (unit >= 'A' && unit <= 'Z')
                || (unit >= 'a' && unit <= 'z')
                || (unit >= '0' && unit <= '9')
                || unit == '-'
                || unit == '_';
    }
}
