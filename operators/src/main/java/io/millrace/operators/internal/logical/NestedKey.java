package io.millrace.operators.internal.logical;

import io.millrace.operators.internal.key.KeyBytes;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Converts a nested map's keys between their bytes and the logical form. */
public interface NestedKey {
    Object read(StateStore store, long address, int length);

    /** A buffer of just the key's bytes, valid until the next call. */
    DirectBuffer encode(Object key);

    /** Keys that are longs. */
    record OfNumber() implements NestedKey {
        @Override
        public Object read(StateStore store, long address, int length) {
            return store.getLong(address);
        }

        @Override
        public DirectBuffer encode(Object key) {
            UnsafeBuffer bytes = new UnsafeBuffer(new byte[Long.BYTES]);
            bytes.putLong(0, (Long) key);
            return bytes;
        }
    }

    /** Keys that are bytes. */
    record OfBytes() implements NestedKey {
        @Override
        public Object read(StateStore store, long address, int length) {
            return StateCodecs.bytesAt(store, address, length);
        }

        @Override
        public DirectBuffer encode(Object key) {
            return new UnsafeBuffer((byte[]) key);
        }
    }

    /** Keys that are whole rows of a schema. */
    record OfRow(Schema schema, KeyBytes bytes) implements NestedKey {
        public OfRow(Schema schema) {
            this(schema, new KeyBytes(List.of(Column.allOf(schema))));
        }

        @Override
        public Object read(StateStore store, long address, int length) {
            FlatRow key = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
            bytes.decode(store, address, length, key, Column.allOf(schema));
            return key;
        }

        @Override
        public DirectBuffer encode(Object key) {
            int length = bytes.encode((FlatRow) key);
            return new UnsafeBuffer(bytes.buffer(), 0, length);
        }
    }
}
