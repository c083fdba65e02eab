package io.millrace.operators.internal.pattern;

import java.util.Arrays;

/** A set of ranges of one list of words, by their content. Clearing it takes constant time. One thread owns it. */
final class SeenRanges {
    static final int NEW = -1;

    private static final int FIRST_SLOTS = 32;
    private static final long ODD = 0x9E3779B97F4A7C15L;

    /** Two words for each slot: the round in which it was filled, and then its range's hash and start. */
    private long[] slots = new long[2 * FIRST_SLOTS];

    private long round = 1;
    private int size;

    void clear() {
        round++;
        size = 0;
    }

    /** Where an equal range starts. If there is none, it notes this one and returns {@link #NEW}. Ranges of two lengths must differ within the shorter. */
    int findOrAdd(long[] words, int start, int length) {
        long mixed = 0;
        for (int i = start; i < start + length; i++) {
            mixed = (Long.rotateLeft(mixed, 29) + words[i]) * ODD;
        }
        int hash = (int) (mixed >>> Integer.SIZE);
        int slot = home(hash);
        for (; slots[slot] == round; slot = (slot + 2) & (slots.length - 1)) {
            int earlier = (int) slots[slot + 1];
            if ((int) (slots[slot + 1] >>> Integer.SIZE) == hash
                    && Arrays.equals(words, earlier, earlier + length, words, start, start + length)) {
                return earlier;
            }
        }
        slots[slot] = round;
        slots[slot + 1] = (long) hash << Integer.SIZE | start;
        if (4 * ++size > slots.length) {
            grow();
        }
        return NEW;
    }

    private int home(int hash) {
        return (2 * hash) & (slots.length - 1);
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (int at = 0; at < old.length; at += 2) {
            if (old[at] == round) {
                int slot = home((int) (old[at + 1] >>> Integer.SIZE));
                while (slots[slot] == round) {
                    slot = (slot + 2) & (slots.length - 1);
                }
                slots[slot] = round;
                slots[slot + 1] = old[at + 1];
            }
        }
    }
}
