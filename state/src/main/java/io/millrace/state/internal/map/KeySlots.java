package io.millrace.state.internal.map;

import static io.millrace.state.internal.map.KeyTable.KEY_OFFSET;
import static io.millrace.state.internal.map.KeyTable.SPILLED;

import io.millrace.state.internal.Memory;

/** Hashes and copies a slot, given as a {@link Memory} pointer. {@link KeyTable} shows the layout. */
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
}
