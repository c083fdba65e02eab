package io.millrace.bench.floor;

import io.millrace.bench.contest.Results;
import io.millrace.bench.workload.Amounts;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Counts and sums by a long key: one off-heap table of 24-byte slots with linear probing, sized for keys whose number is known. */
public final class Totals {
    private static final int SLOT_BYTES = 24;
    private static final int COUNT = 8;
    private static final int SUM = 16;
    private static final long FIBONACCI = 0x9E3779B97F4A7C15L;

    private final UnsafeBuffer table;
    private final int tableBytes;
    private final int shift;

    /** It has 2 to this power of slots. */
    public Totals(int slotBits) {
        tableBytes = SLOT_BYTES << slotBits;
        shift = Long.SIZE - slotBits;
        table = new UnsafeBuffer(ByteBuffer.allocateDirect(tableBytes));
    }

    public int sizeBytes() {
        return tableBytes;
    }

    /** Returns the key's slot. */
    public int add(long key, long amount) {
        int slot = (int) ((key * FIBONACCI) >>> shift) * SLOT_BYTES;
        long count = table.getLong(slot + COUNT);
        while (count != 0 && table.getLong(slot) != key) {
            slot = slot + SLOT_BYTES == tableBytes ? 0 : slot + SLOT_BYTES;
            count = table.getLong(slot + COUNT);
        }
        table.putLong(slot, key);
        table.putLong(slot + COUNT, count + 1);
        table.putLong(slot + SUM, table.getLong(slot + SUM) + amount);
        return slot;
    }

    long digest(int slot) {
        return Amounts.digest(table.getLong(slot), table.getLong(slot + COUNT), table.getLong(slot + SUM));
    }

    /** Gives a result for each key, and empties the table. */
    public void fire(Results results) {
        for (int slot = 0; slot < tableBytes; slot += SLOT_BYTES) {
            if (table.getLong(slot + COUNT) != 0) {
                results.add(digest(slot));
            }
        }
        table.setMemory(0, tableBytes, (byte) 0);
    }
}
