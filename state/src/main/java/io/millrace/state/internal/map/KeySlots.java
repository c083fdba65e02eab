package io.millrace.state.internal.map;

import static io.millrace.state.internal.map.KeyTable.KEY_OFFSET;
import static io.millrace.state.internal.map.KeyTable.SPILLED;

import io.millrace.state.internal.Memory;

/** Hashes and copies one slot of a {@link KeyTable}, which has the layout. A slot is a place in {@link Memory}. */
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
