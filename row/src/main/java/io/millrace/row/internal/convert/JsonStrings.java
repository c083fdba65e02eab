package io.millrace.row.internal.convert;

import io.millrace.row.internal.Text;
import io.millrace.row.internal.Utf8;
import java.util.HexFormat;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the text inside a JSON string with no garbage, which a JSON parser can't promise. One thread owns it. */
public final class JsonStrings {
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final int HEX_ESCAPE_BYTES = 6;

    private final Text content = Text.view(false);
    private final StringBuilder units = new StringBuilder();
    private UnsafeBuffer decoded = new UnsafeBuffer(new byte[0]);

    /** The string's text, valid until the next call; null if it is not well formed. */
    public @Nullable Text content(Text string) {
        int end = string.length() - 1;
        for (int at = 1; at < end; at++) {
            if (string.byteAt(at) == '\\' || string.byteAt(at) == '"') {
                return decode(string, end);
            }
        }
        return content.wrap(string.bytes(), string.offset() + 1, end - 1);
    }

    private @Nullable Text decode(Text string, int end) {
        if (end > decoded.capacity()) {
            decoded = new UnsafeBuffer(new byte[BitUtil.findNextPositivePowerOfTwo(end)]);
        }
        int length = 0;
        int at = 1;
        while (at < end) {
            if (string.byteAt(at) == '"') {
                return null;
            }
            if (string.byteAt(at) != '\\') {
                decoded.putByte(length++, (byte) string.byteAt(at++));
                continue;
            }
            // Consecutive escapes are encoded together, since a surrogate pair takes two.
            units.setLength(0);
            while (at < end && string.byteAt(at) == '\\') {
                at = readEscape(string, at, end);
            }
            long byteCount = Utf8.length(units);
            if (at > end || byteCount == Utf8.MALFORMED) {
                return null;
            }
            Utf8.encode(units, decoded, length);
            length += (int) byteCount;
        }
        return content.wrap(decoded, 0, length);
    }

    /** Returns where the escape ends, or an index past {@code end} if it is invalid. */
    private int readEscape(Text string, int at, int end) {
        int simple = ESCAPES.indexOf(string.byteAt(at + 1));
        if (simple >= 0) {
            units.append(ESCAPED.charAt(simple));
            return at + 2;
        }
        if (string.byteAt(at + 1) != 'u' || at + HEX_ESCAPE_BYTES > end) {
            return end + 1;
        }
        int unit = 0;
        for (int i = at + 2; i < at + HEX_ESCAPE_BYTES; i++) {
            if (!HexFormat.isHexDigit(string.byteAt(i))) {
                return end + 1;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(string.byteAt(i));
        }
        units.append((char) unit);
        return at + HEX_ESCAPE_BYTES;
    }
}
