package io.millrace.state.internal;

import static io.millrace.state.internal.KeyTable.KEY_OFFSET;
import static io.millrace.state.internal.KeyTable.SPILLED;

/** Reads and writes the key in one slot of a {@link KeyTable}, which has the layout. A slot is a place in {@link Memory}. */
final class Slots {
    private static final int SPILLED_BLOCK = KEY_OFFSET + Long.BYTES;

    private Slots() {}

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

    static long spilledBlock(long slot) {
        return Memory.getLong(slot + SPILLED_BLOCK);
    }

    static boolean holdsSpilled(StateStore store, long slot, long hash, long[] words, int count) {
        long block = spilledBlock(slot);
        if (Memory.getLong(slot + KEY_OFFSET) != hash || store.getLong(block) != count) {
            return false;
        }
        long stored = store.readPointer(block + Long.BYTES, count * Long.BYTES);
        long difference = 0;
        for (int i = 0; i < count; i++) {
            difference |= Memory.getLong(stored + (long) i * Long.BYTES) ^ words[i];
        }
        return difference == 0;
    }

    static void writeSpilled(StateStore store, long slot, long block, long hash, long[] words, int count) {
        long stored = store.writePointer(block, (count + 1) * Long.BYTES);
        Memory.putLong(stored, count);
        for (int i = 0; i < count; i++) {
            Memory.putLong(stored + (i + 1L) * Long.BYTES, words[i]);
        }
        Memory.putLong(slot + KEY_OFFSET, hash);
        Memory.putLong(slot + SPILLED_BLOCK, block);
    }
}
