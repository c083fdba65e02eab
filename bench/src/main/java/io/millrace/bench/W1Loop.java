package io.millrace.bench;

import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** W1 written by hand, as the floor: one off-heap table of 24-byte slots with linear probing, sized for the known keys. */
final class W1Loop {
    private static final int SLOT_BITS = 15;
    private static final int SLOT_BYTES = 24;
    private static final int COUNT = 8;
    private static final int SUM = 16;
    private static final int TABLE_BYTES = SLOT_BYTES << SLOT_BITS;
    private static final long FIBONACCI = 0x9E3779B97F4A7C15L;

    private final UnsafeBuffer table = new UnsafeBuffer(ByteBuffer.allocateDirect(TABLE_BYTES));
    private long windowEndNs = W1Events.WINDOW_NS;
    private long checksum;

    void onEvent(long timeNs, long key, long amount) {
        if (timeNs >= windowEndNs) {
            fire();
            windowEndNs = timeNs - timeNs % W1Events.WINDOW_NS + W1Events.WINDOW_NS;
        }
        if (amount <= W1Events.MIN_AMOUNT) {
            return;
        }
        int slot = (int) ((key * FIBONACCI) >>> (Long.SIZE - SLOT_BITS)) * SLOT_BYTES;
        long count = table.getLong(slot + COUNT);
        while (count != 0 && table.getLong(slot) != key) {
            slot = slot + SLOT_BYTES == TABLE_BYTES ? 0 : slot + SLOT_BYTES;
            count = table.getLong(slot + COUNT);
        }
        table.putLong(slot, key);
        table.putLong(slot + COUNT, count + 1);
        table.putLong(slot + SUM, table.getLong(slot + SUM) + amount);
    }

    /** Fires the last window, and returns the checksum of all. */
    long finish() {
        fire();
        return checksum;
    }

    private void fire() {
        for (int slot = 0; slot < TABLE_BYTES; slot += SLOT_BYTES) {
            if (table.getLong(slot + COUNT) != 0) {
                checksum +=
                        W1Events.digest(table.getLong(slot), table.getLong(slot + COUNT), table.getLong(slot + SUM));
            }
        }
        table.setMemory(0, TABLE_BYTES, (byte) 0);
    }
}
