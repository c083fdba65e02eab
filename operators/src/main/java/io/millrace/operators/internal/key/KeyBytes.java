package io.millrace.operators.internal.key;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Encodes a row's key fields as bytes, which are equal exactly when the keys are. One thread owns it.
 *
 * <pre>
 * NULL      | 0 |
 * fixed     | 1 | the slot: 8 or 16 bytes |
 * variable  | 1 | length: 4 bytes | bytes |     the last field has no length, as the key's own gives it
 * </pre>
 */
public final class KeyBytes {
    private static final int MAX_OVERHEAD_BYTES = 1 + 2 * Long.BYTES;

    private final Column[] columns;
    private UnsafeBuffer encoded = new UnsafeBuffer(new byte[0]);

    public KeyBytes(List<Column> columns) {
        this.columns = columns.toArray(Column[]::new);
    }

    /** The buffer with the last {@link #encode}'s bytes at offset 0. Get it after that call, which may replace it. */
    public UnsafeBuffer buffer() {
        return encoded;
    }

    /** Encodes the row's key, and returns its length. */
    public int encode(FlatRow row) {
        int mostBytes = row.length() + columns.length * MAX_OVERHEAD_BYTES;
        if (mostBytes > encoded.capacity()) {
            encoded = new UnsafeBuffer(new byte[BitUtil.findNextPositivePowerOfTwo(mostBytes)]);
        }
        int at = 0;
        for (int i = 0; i < columns.length; i++) {
            Column column = columns[i];
            boolean present = row.has(column);
            encoded.putByte(at++, (byte) (present ? 1 : 0));
            if (present) {
                at = column.isVariable()
                        ? encodeBytes(row, column, at, i == columns.length - 1)
                        : encodeSlot(row, column, at);
            }
        }
        return at;
    }

    /** Writes a stored key into the first of the target columns, which are NULL so far. */
    public void decode(StateStore store, long address, int keyLength, FlatRow out, Column[] targets) {
        PageView key = store.read(address);
        int at = StateStore.offset(address);
        int end = at + keyLength;
        for (int i = 0; i < columns.length; i++) {
            Column target = targets[i];
            if (key.getByte(at++) == 0) {
                continue;
            }
            if (target.isVariable()) {
                boolean last = i == columns.length - 1;
                int length = last ? end - at : key.getInt(at);
                at += last ? 0 : Integer.BYTES;
                out.putBytes(target, key.bytes(), at, length);
                at += length;
            } else {
                out.putDecimal(target, target.isWide() ? key.getLong(at + Long.BYTES) : 0, key.getLong(at));
                at += target.slotBytes();
            }
        }
    }

    private int encodeBytes(FlatRow row, Column column, int at, boolean last) {
        int length = row.bytesLength(column.offset());
        int start = last ? at : at + Integer.BYTES;
        encoded.putInt(at, length);
        encoded.putBytes(start, row.buffer(), row.bytesStart(column.offset()), length);
        return start + length;
    }

    private int encodeSlot(FlatRow row, Column column, int at) {
        long bits = row.slot(column);
        encoded.putLong(at, column.is(FieldType.Kind.DOUBLE) ? KeyCodec.canonical(bits) : bits);
        encoded.putLong(at + Long.BYTES, row.highBits(column));
        return at + column.slotBytes();
    }
}
