package io.millrace.operators.internal.aggregate;

import java.util.Arrays;

/** Sorts values by a pair of numbers each. The JDK's sorts would need an object for each. It allocates only for more values than it has had. */
final class PairSorter {
    private static final int WORDS = 3;

    private long[] entries = new long[0];
    private long[] spare = new long[0];
    private int end;
    private boolean isSorted = true;

    void clear() {
        end = 0;
        isSorted = true;
    }

    void add(long first, long second, long value) {
        if (end == entries.length) {
            entries = Arrays.copyOf(entries, 2 * end + WORDS);
        }
        entries[end] = first;
        entries[end + 1] = second;
        entries[end + 2] = value;
        isSorted = isSorted && (end == 0 || !precedes(end, end - WORDS));
        end += WORDS;
    }

    /** Merges runs of twice the length in each pass. Equal pairs keep their order. */
    void sort() {
        if (!isSorted && spare.length < entries.length) {
            spare = new long[entries.length];
        }
        for (int run = WORDS; !isSorted && run < end; run *= 2) {
            for (int from = 0; from < end; from += 2 * run) {
                merge(from, Math.min(end, from + run), Math.min(end, from + 2 * run));
            }
            long[] merged = spare;
            spare = entries;
            entries = merged;
        }
        isSorted = true;
    }

    long value(int index) {
        return entries[index * WORDS + 2];
    }

    private void merge(int from, int middle, int to) {
        int left = from;
        int right = middle;
        for (int at = from; at < to; at += WORDS) {
            boolean takesRight = left == middle || (right < to && precedes(right, left));
            int taken = takesRight ? right : left;
            spare[at] = entries[taken];
            spare[at + 1] = entries[taken + 1];
            spare[at + 2] = entries[taken + 2];
            right += takesRight ? WORDS : 0;
            left += takesRight ? 0 : WORDS;
        }
    }

    private boolean precedes(int one, int other) {
        return entries[one] != entries[other] ? entries[one] < entries[other] : entries[one + 1] < entries[other + 1];
    }
}
