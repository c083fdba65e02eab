package io.millrace.bench.floor;

import io.millrace.bench.contest.Results;
import io.millrace.bench.workload.Amounts;
import io.millrace.state.internal.Memory;

/**
 * {@link Totals} for millions of keys. Entries lie side by side behind an index of ints, so firing reads no empty slot. Entries are numbered
 * on from one window to the next, so it need not clear the index either.
 */
public final class ManyTotals {
    private static final int ENTRY_BYTES = 24;
    private static final int COUNT = 8;
    private static final int SUM = 16;

    private final Block index;
    private final Block entries;
    private final long indexStart;
    private final long entriesStart;
    private final long slotMask;

    /** The number of this window's first entry. A slot with a lower one is empty. */
    private int first = 1;

    private int size;

    /** The index has 2 to this power of slots, which is more than the keys of a window. */
    public ManyTotals(int slotBits, int maxKeys) {
        index = new Block(Integer.BYTES << slotBits);
        entries = new Block(maxKeys * ENTRY_BYTES);
        indexStart = index.address();
        entriesStart = entries.address();
        slotMask = (1L << slotBits) - 1;
    }

    public long sizeBytes() {
        return (long) index.sizeBytes() + entries.sizeBytes();
    }

    public void add(long key, long amount) {
        for (long next = key; ; next++) {
            long slot = indexStart + (next & slotMask) * Integer.BYTES;
            int position = Memory.getInt(slot) - first;
            long entry = entry(position < 0 ? size : position);
            if (position < 0) {
                Memory.putInt(slot, first + size++);
                Memory.putLong(entry, key);
                Memory.putLong(entry + COUNT, 1);
                Memory.putLong(entry + SUM, amount);
                return;
            }
            if (Memory.getLong(entry) == key) {
                Memory.putLong(entry + COUNT, Memory.getLong(entry + COUNT) + 1);
                Memory.putLong(entry + SUM, Memory.getLong(entry + SUM) + amount);
                return;
            }
        }
    }

    /** Gives a result for each key, and empties the table. */
    public void fire(Results results) {
        for (int position = 0; position < size; position++) {
            long entry = entry(position);
            results.add(Amounts.windowDigest(
                    Memory.getLong(entry), Memory.getLong(entry + COUNT), Memory.getLong(entry + SUM)));
        }
        first += size;
        size = 0;
        if (first > Integer.MAX_VALUE / 2) {
            index.clear();
            first = 1;
        }
    }

    private long entry(int position) {
        return entriesStart + (long) position * ENTRY_BYTES;
    }
}
