package io.millrace.bench.floor;

import io.millrace.bench.contest.Results;
import io.millrace.bench.workload.Amounts;
import io.millrace.state.internal.Memory;

/**
 * Counts and sums by a long key: one off-heap table of 24-byte slots with linear probing and no bounds checks. It knows that there are at
 * most 10,000 keys and that they are dense, so their low bits pick a slot.
 */
final class Totals {
    private static final int SLOTS = 1 << 14;
    private static final int SLOT_BYTES = 24;
    private static final int COUNT = 8;
    private static final int SUM = 16;

    private final Block table = new Block(SLOTS * SLOT_BYTES);
    private final long start = table.address();

    /** Returns the address of the key's slot. */
    long add(long key, long amount) {
        long slot = slotOf(key);
        long count = Memory.getLong(slot + COUNT);
        for (long next = key + 1; Memory.getLong(slot) != key; next++) {
            if (count == 0) {
                Memory.putLong(slot, key);
                break;
            }
            slot = slotOf(next);
            count = Memory.getLong(slot + COUNT);
        }
        Memory.putLong(slot + COUNT, count + 1);
        Memory.putLong(slot + SUM, Memory.getLong(slot + SUM) + amount);
        return slot;
    }

    long digest(long slot) {
        return Amounts.digest(Memory.getLong(slot), Memory.getLong(slot + COUNT), Memory.getLong(slot + SUM));
    }

    /** Gives a result for each key, and empties the table. */
    void fire(Results results) {
        for (long slot = start; slot < start + SLOTS * SLOT_BYTES; slot += SLOT_BYTES) {
            long count = Memory.getLong(slot + COUNT);
            if (count != 0) {
                results.add(Amounts.windowDigest(Memory.getLong(slot), count, Memory.getLong(slot + SUM)));
            }
        }
        table.clear();
    }

    private long slotOf(long key) {
        return start + (key & (SLOTS - 1)) * SLOT_BYTES;
    }
}
