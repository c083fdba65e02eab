package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.nio.charset.StandardCharsets;

/** Parses and formats whole numbers in base 16, with a minus sign for negative ones. It allocates. */
public final class HexNumbers extends CallSite {
    private final TextBuffer out = new TextBuffer(false);

    public HexNumbers(Context context) {
        super(context);
    }

    public long parse(Text digits) {
        try {
            // As ASCII, since parseLong would take the digits of other scripts too.
            return Long.parseLong(new String(digits.toArray(), StandardCharsets.US_ASCII), 16);
        } catch (NumberFormatException e) {
            throw mismatch("hexadecimal digits that a BIGINT holds, with no 0x", digits);
        }
    }

    public Text format(long number) {
        return out.clear().put(Long.toString(number, 16));
    }
}
