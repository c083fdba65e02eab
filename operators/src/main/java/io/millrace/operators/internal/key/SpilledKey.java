package io.millrace.operators.internal.key;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.KeyTable;
import io.millrace.state.internal.StateStore;
import java.util.List;

/**
 * Spells a key that is too long for its slot as a run of words, and reads it back. Immutable.
 *
 * <pre>
 * NULL       | 0 |
 * fixed      | 1 | one or two words |
 * variable   | 1 + length | the bytes, padded with zeros |
 * </pre>
 */
public final class SpilledKey {
    private final Column[] columns;

    SpilledKey(List<Column> columns) {
        this.columns = columns.toArray(Column[]::new);
    }

    public long find(KeyTable table, FlatRow row) {
        long[] words = table.scratchWords(mostWords(row));
        return table.findSpilled(words, encode(row, words));
    }

    public long findOrInsert(KeyTable table, FlatRow row) {
        long[] words = table.scratchWords(mostWords(row));
        return table.findOrInsertSpilled(words, encode(row, words));
    }

    /** Writes the key in a slot to the first of the target columns, which are NULL so far. */
    public void write(KeyTable table, long slot, FlatRow out, Column[] targets) {
        StateStore store = table.store();
        long at = KeyTable.spilledWords(slot);
        for (int i = 0; i < columns.length; i++) {
            int mark = (int) store.getLong(at);
            at += Long.BYTES;
            if (mark != 0 && columns[i].isVariable()) {
                out.putBytes(targets[i], store.read(at).bytes(), StateStore.offset(at), mark - 1);
                at += (long) wordsOf(mark - 1) * Long.BYTES;
            } else if (mark != 0) {
                out.putDecimal(targets[i], columns[i].isWide() ? store.getLong(at + Long.BYTES) : 0, store.getLong(at));
                at += columns[i].slotBytes();
            }
        }
    }

    private int mostWords(FlatRow row) {
        return wordsOf(row.length()) + 2 * columns.length;
    }

    private int encode(FlatRow row, long[] words) {
        int count = 0;
        for (Column column : columns) {
            if (!row.has(column)) {
                words[count++] = 0;
            } else if (column.isVariable()) {
                words[count++] = row.bytesLength(column.offset()) + 1L;
                count += row.copyWords(column.offset(), words, count);
            } else {
                words[count++] = 1;
                words[count++] =
                        column.is(FieldType.Kind.DOUBLE) ? KeyCodec.canonical(row.slot(column)) : row.slot(column);
                if (column.isWide()) {
                    words[count++] = row.highBits(column);
                }
            }
        }
        return count;
    }

    private static int wordsOf(int byteCount) {
        return (byteCount + Long.BYTES - 1) / Long.BYTES;
    }
}
