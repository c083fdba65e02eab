package io.millrace.operators.internal.pattern;

/** A set of ranges of one list of words, by their content. Clearing it takes constant time. One thread owns it. */
final class SeenRanges {
    static final int NEW = -1;

    /** Up to this many ranges are compared one by one, which costs less than a hash. */
    private static final int FEW = 8;

    private static final int FIRST_SLOTS = 32;
    private static final long ODD = 0x9E3779B97F4A7C15L;

    /** Two words for each slot: the round in which it was filled, and then its range's hash and start. */
    private long[] slots = new long[2 * FIRST_SLOTS];

    private final int[] fewStarts = new int[FEW];
    private final int[] fewLengths = new int[FEW];
    private long round = 1;
    private int size;

    void clear() {
        size = 0;
    }

    /** Where an equal range starts. If there is none, it notes this one and returns {@link #NEW}. Ranges of two lengths must differ within the shorter. */
    int findOrAdd(long[] words, int start, int length) {
        if (size >= FEW) {
            return findOrAddAmongMany(words, start, length);
        }
        for (int i = 0; i < size; i++) {
            if (isEqual(words, fewStarts[i], start, length)) {
                return fewStarts[i];
            }
        }
        fewStarts[size] = start;
        fewLengths[size] = length;
        if (++size == FEW) {
            hashFew(words);
        }
        return NEW;
    }

    private void hashFew(long[] words) {
        round++;
        size = 0;
        for (int i = 0; i < FEW; i++) {
            findOrAddAmongMany(words, fewStarts[i], fewLengths[i]);
        }
    }

    private static boolean isEqual(long[] words, int earlier, int start, int length) {
        for (int i = 0; i < length; i++) {
            if (words[earlier + i] != words[start + i]) {
                return false;
            }
        }
        return true;
    }

    private int findOrAddAmongMany(long[] words, int start, int length) {
        long mixed = 0;
        for (int i = start; i < start + length; i++) {
            mixed = (Long.rotateLeft(mixed, 29) + words[i]) * ODD;
        }
        int hash = (int) (mixed >>> Integer.SIZE);
        int slot = home(hash);
        for (; slots[slot] == round; slot = (slot + 2) & (slots.length - 1)) {
            int earlier = (int) slots[slot + 1];
            if ((int) (slots[slot + 1] >>> Integer.SIZE) == hash && isEqual(words, earlier, start, length)) {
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
