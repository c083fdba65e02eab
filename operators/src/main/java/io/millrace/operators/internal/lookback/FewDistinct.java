package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowBytes;

/** Counts the distinct values of a short history by comparing each with the others, which for so few is quicker than a map. */
final class FewDistinct {
    private static final int WORDS = 3;

    private final Column column;

    /** Of each value so far: its two words, and its length. */
    private final long[] seen = new long[WORDS * (ShortHistory.MAX_ROWS + 1)];

    private int end;

    FewDistinct(Column column) {
        this.column = column;
    }

    /** Returns false for a value that is too long for it, which can equal none that it has. */
    boolean add(FlatRow row) {
        if (!row.has(column)) {
            return true;
        }
        if (!column.isVariable()) {
            long bits = row.slot(column);
            add(
                    column.is(FieldType.Kind.DOUBLE) ? KeyCodec.canonical(bits) : bits,
                    column.isWide() ? row.highBits(column) : 0,
                    0);
            return true;
        }
        int length = row.bytesLength(column.offset());
        if (length <= RowBytes.SHORT_BYTES) {
            add(row.shortWord(column.offset(), 0), row.shortWord(column.offset(), 1), length);
        }
        return length <= RowBytes.SHORT_BYTES;
    }

    int count() {
        return end / WORDS;
    }

    void clear() {
        end = 0;
    }

    private void add(long first, long second, long length) {
        for (int at = 0; at < end; at += WORDS) {
            if (seen[at] == first && seen[at + 1] == second && seen[at + 2] == length) {
                return;
            }
        }
        seen[end] = first;
        seen[end + 1] = second;
        seen[end + 2] = length;
        end += WORDS;
    }
}
