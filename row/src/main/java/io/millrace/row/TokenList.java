package io.millrace.row;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.TokenShape;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** The tokens of some values, such as a blacklist, from {@link MaskKey#tokens}. Immutable; any thread may use it. */
public final class TokenList {
    private final String[] sorted;

    TokenList(List<String> tokens) {
        this.sorted = tokens.stream().sorted().toArray(String[]::new);
    }

    /**
     * Whether a masked field holds one of them; false if it is NULL. It allocates nothing.
     *
     * @throws IllegalArgumentException if the field holds a clear value, or a token of another key
     */
    public boolean contains(Row row, StringField field) {
        if (row.isNull(field) || sorted.length == 0) {
            return false;
        }
        UnsafeBuffer bytes = FlatRow.of(row).buffer();
        int start = FlatRow.of(row).bytesStart(Column.of(field).offset());
        if (row.byteLength(field) != TokenShape.LENGTH
                || compare(sorted[0], bytes, start, TokenShape.HASH_START) != 0) {
            throw new IllegalArgumentException(
                    "field '" + field.name()
                            + "' holds no token of this list's key, and would match nothing: declare it masked, and give the pipeline that key");
        }
        int low = 0;
        int high = sorted.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = compare(sorted[middle], bytes, start, TokenShape.LENGTH);
            if (order == 0) {
                return true;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return false;
    }

    private static int compare(String token, UnsafeBuffer bytes, int start, int length) {
        int order = 0;
        for (int i = 0; order == 0 && i < length; i++) {
            order = token.charAt(i) - bytes.getByte(start + i);
        }
        return order;
    }
}
