package io.millrace.operators.internal.key;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.LongWords;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyHash;
import io.millrace.state.internal.map.KeyTable;
import java.util.List;

/**
 * Looks up a key that is too long for its slot, straight from the row, and stores it as a run of words. Immutable.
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
        long hash = hash(row, table.seed());
        long segment = table.segmentToRead(hash);
        long slot = segment == 0 ? 0 : probe(table, segment, hash, row);
        return slot == 0 || Memory.getInt(slot) == 0 ? 0 : table.valueOf(slot, false);
    }

    public long findOrInsert(KeyTable table, FlatRow row) {
        long hash = hash(row, table.seed());
        long slot = probe(table, table.segmentToWrite(hash), hash, row);
        return Memory.getInt(slot) == 0 ? insert(table, slot, hash, row) : table.valueOf(slot, true);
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
            } else if (mark != 0) {
                out.putDecimal(targets[i], columns[i].isWide() ? store.getLong(at + Long.BYTES) : 0, store.getLong(at));
            }
            at += valueBytes(columns[i], mark);
        }
    }

    private long hash(FlatRow row, long seed) {
        long state = KeyHash.start(seed);
        for (Column column : columns) {
            state = mix(state + markOf(row, column), row, column, seed);
        }
        return KeyHash.finish(state, 0);
    }

    private static long mix(long before, FlatRow row, Column column, long seed) {
        int length = row.bytesLength(column.offset());
        if (!column.isVariable() || length == 0) {
            return KeyHash.mix(
                    before,
                    column.isVariable() ? 0 : low(row, column),
                    column.isWide() ? row.highBits(column) : 0,
                    seed);
        }
        long state = before;
        long at = row.bytesStart(column.offset());
        long last = at + ((length - 1) & -Long.BYTES);
        // The JIT would unroll a loop that tests with `<`, which costs more than it saves over a few iterations.
        for (long pairsEnd = at + ((length - 1) & -FlatRow.SHORT_BYTES); at != pairsEnd; at += FlatRow.SHORT_BYTES) {
            state = KeyHash.mix(state, row.wordAt(at), row.wordAt(at + Long.BYTES), seed);
        }
        return KeyHash.mix(state, LongWords.trimLast(row.wordAt(last), length), at == last ? 0 : row.wordAt(at), seed);
    }

    private long probe(KeyTable table, long segment, long hash, FlatRow row) {
        long slot = table.home(segment, hash, table.slotBytes());
        while (!(KeyTable.isSpilled(slot, hash) && isAt(table.readSpilled(slot), row)) && Memory.getInt(slot) != 0) {
            slot = table.nextSlot(segment, slot, table.slotBytes());
        }
        return slot;
    }

    /**
     * Whether the stored key is the row's. Each field's mark is compared first, so nothing past the stored key is read.
     */
    private boolean isAt(long stored, FlatRow row) {
        long at = stored;
        for (Column column : columns) {
            long mark = markOf(row, column);
            if (Memory.getLong(at) != mark) {
                return false;
            }
            at += Long.BYTES;
            if (mark != 0 && (column.isVariable() ? !isTextAt(at, row, column) : !isNumberAt(at, row, column))) {
                return false;
            }
            at += valueBytes(column, mark);
        }
        return true;
    }

    private static boolean isNumberAt(long at, FlatRow row, Column column) {
        return Memory.getLong(at) == low(row, column)
                && (!column.isWide() || Memory.getLong(at + Long.BYTES) == row.highBits(column));
    }

    private static boolean isTextAt(long stored, FlatRow row, Column column) {
        int length = row.bytesLength(column.offset());
        if (length == 0) {
            return true;
        }
        long start = row.bytesStart(column.offset());
        long last = (length - 1L) & -Long.BYTES;
        long difference = Memory.getLong(stored + last) ^ LongWords.trimLast(row.wordAt(start + last), length);
        for (long at = 0; at != last; at += Long.BYTES) {
            difference |= Memory.getLong(stored + at) ^ row.wordAt(start + at);
        }
        return difference == 0;
    }

    private long insert(KeyTable table, long emptySlot, long hash, FlatRow row) {
        int bytes = 0;
        for (Column column : columns) {
            bytes += Long.BYTES + valueBytes(column, markOf(row, column));
        }
        long slot = table.insertSpilled(emptySlot, hash, bytes / Long.BYTES);
        long at = table.store().writePointer(KeyTable.spilledWords(slot), bytes);
        for (Column column : columns) {
            long mark = markOf(row, column);
            Memory.putLong(at, mark);
            at += Long.BYTES;
            int valueBytes = valueBytes(column, mark);
            for (int offset = 0; offset < valueBytes; offset += Long.BYTES) {
                Memory.putLong(at + offset, wordOf(row, column, offset));
            }
            at += valueBytes;
        }
        return table.newValue(slot);
    }

    private static long wordOf(FlatRow row, Column column, int offset) {
        if (!column.isVariable()) {
            return offset == 0 ? low(row, column) : row.highBits(column);
        }
        int length = row.bytesLength(column.offset());
        long word = row.wordAt(row.bytesStart(column.offset()) + offset);
        return offset + Long.BYTES < length ? word : LongWords.trimLast(word, length);
    }

    private static long markOf(FlatRow row, Column column) {
        if (column.isVariable()) {
            return row.slot(column) == 0 ? 0 : row.bytesLength(column.offset()) + 1L;
        }
        return row.has(column) ? 1 : 0;
    }

    private static int valueBytes(Column column, long mark) {
        return mark == 0 ? 0 : column.isVariable() ? ((int) mark + Long.BYTES - 2) & -Long.BYTES : column.slotBytes();
    }

    private static long low(FlatRow row, Column column) {
        return column.is(FieldType.Kind.DOUBLE) ? KeyCodec.canonical(row.slot(column)) : row.slot(column);
    }
}
