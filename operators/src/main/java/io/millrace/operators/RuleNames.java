package io.millrace.operators;

import io.millrace.row.JsonField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.Utf8;
import java.nio.charset.StandardCharsets;
import org.agrona.concurrent.UnsafeBuffer;

/** What a rule may be called, and how a name is found in a JSON array of them. No name needs an escape there. */
final class RuleNames {
    private static final int MAX_CHARS = 100;

    private RuleNames() {}

    /** Throws {@link IllegalArgumentException} for a name that no rule can have. */
    static String checked(String name) {
        if (name.isBlank()
                || name.length() > MAX_CHARS
                || Utf8.length(name) == Utf8.MALFORMED
                || name.chars().anyMatch(unit -> unit == '"' || unit == '\\' || Character.isISOControl(unit))) {
            throw new IllegalArgumentException(
                    "a rule can't be named '" + RowText.printable(RowText.shorten(name, MAX_CHARS)) + "': give 1 to "
                            + MAX_CHARS + " characters, with no double quote, backslash or control character");
        }
        return name;
    }

    static RowPredicate none(JsonField names) {
        return row -> row.byteLength(names) == "[]".length();
    }

    static RowPredicate containing(JsonField names, String name) {
        byte[] sought = name.getBytes(StandardCharsets.UTF_8);
        int slotOffset = Column.of(names).offset();
        return row -> {
            int length = row.byteLength(names);
            FlatRow flat = FlatRow.of(row);
            return contains(flat.buffer(), flat.bytesStart(slotOffset), length, sought);
        };
    }

    private static boolean contains(UnsafeBuffer bytes, int start, int length, byte[] sought) {
        // How many bytes of the name at hand match so far; past its length once one has not, and -1 between names.
        int matched = -1;
        for (int at = start; at < start + length; at++) {
            byte unit = bytes.getByte(at);
            if (unit == '"') {
                if (matched == sought.length) {
                    return true;
                }
                matched = matched < 0 ? 0 : -1;
            } else if (matched >= 0) {
                matched = matched < sought.length && sought[matched] == unit ? matched + 1 : sought.length + 1;
            }
        }
        return false;
    }
}
