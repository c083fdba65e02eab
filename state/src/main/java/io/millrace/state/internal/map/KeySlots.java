package io.millrace.state.internal.map;

import static io.millrace.state.internal.map.KeyTable.KEY_OFFSET;
import static io.millrace.state.internal.map.KeyTable.SPILLED;

import io.millrace.state.internal.Memory;

/** Hashes, copies and empties a slot, given as a {@link Memory} pointer. {@link KeyTable} shows the layout. */
final class KeySlots {
    private KeySlots() {}

    static long hashAt(long slot, int keyWords, long seed) {
        int tag = Memory.getInt(slot);
        return tag == SPILLED
                ? Memory.getLong(slot + KEY_OFFSET)
                : KeyHash.ofStored(tag, slot + KEY_OFFSET, keyWords, seed);
    }

    static void copy(long from, long to, int bytes) {
        for (int at = 0; at < bytes; at += Long.BYTES) {
            Memory.putLong(to + at, Memory.getLong(from + at));
        }
    }

    /** Backward-shift deletion: moves later keys into the gap, so that removal leaves no tombstone. */
    static void closeGap(KeyTable table, int keyWords, long segment, long removed) {
        int slotBytes = table.slotBytes();
        long gap = removed;
        for (long slot = table.nextSlot(segment, gap, slotBytes);
                Memory.getInt(slot) != 0;
                slot = table.nextSlot(segment, slot, slotBytes)) {
            long home = table.home(segment, hashAt(slot, keyWords, table.seed()), slotBytes);
            if (gap < slot ? home <= gap || home > slot : home <= gap && home > slot) {
                copy(slot, gap, slotBytes);
                gap = slot;
            }
        }
        for (int at = 0; at < slotBytes; at += Long.BYTES) {
            Memory.putLong(gap + at, 0);
        }
    }
}
