package io.millrace.operators.internal.window;

import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.RecordArray;
import java.util.Arrays;

/**
 * Sorts the groups that fire at one time by their first rows, in linear time. It is empty between firings, and then holds no off-heap memory. One
 * thread owns it.
 *
 * <pre>
 * entry   | number of the first row | the caller's payload |
 * </pre>
 */
final class FirstRowSorter {
    private static final int PAYLOAD = 8;
    private static final int ENTRY_BYTES = 16;

    /** So few are sorted by insertion as they come, and take no page. */
    private static final int FEW = 32;

    private static final int MAX_DIGIT_BITS = 11;

    private final long[] fewRows = new long[FEW];
    private final long[] fewPayloads = new long[FEW];
    private final int[] places = new int[1 << MAX_DIGIT_BITS];
    private RecordArray entries;
    private RecordArray spare;
    private int size;

    FirstRowSorter(StateStore store) {
        this.entries = new RecordArray(store, ENTRY_BYTES);
        this.spare = new RecordArray(store, ENTRY_BYTES);
    }

    void add(long firstRow, long payload) {
        if (size < FEW) {
            int at = size;
            for (; at > 0 && fewRows[at - 1] > firstRow; at--) {
                fewRows[at] = fewRows[at - 1];
                fewPayloads[at] = fewPayloads[at - 1];
            }
            fewRows[at] = firstRow;
            fewPayloads[at] = payload;
        } else {
            entries.reserve(size + 1);
            for (int i = 0; size == FEW && i < FEW; i++) {
                put(entries.pointer(i), fewRows[i], fewPayloads[i]);
            }
            put(entries.pointer(size), firstRow, payload);
        }
        size++;
    }

    /** Sorts what has been added, and returns its count. */
    int sort() {
        if (size > FEW) {
            sortByDigits();
        }
        return size;
    }

    long firstRow(int index) {
        return size > FEW ? Memory.getLong(entries.pointer(index)) : fewRows[index];
    }

    long payload(int index) {
        return size > FEW ? Memory.getLong(entries.pointer(index) + PAYLOAD) : fewPayloads[index];
    }

    void clear() {
        if (size > FEW) {
            entries.truncate(0);
            spare.truncate(0);
        }
        size = 0;
    }

    /** A radix sort of each number's distance from the least. */
    private void sortByDigits() {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        boolean isSorted = true;
        for (int i = 0; i < size; i++) {
            long firstRow = Memory.getLong(entries.pointer(i));
            isSorted &= firstRow >= greatest;
            least = Math.min(least, firstRow);
            greatest = Math.max(greatest, firstRow);
        }
        if (isSorted) {
            return;
        }
        spare.reserve(size);
        int bits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
        int mostBits = Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(size));
        int passes = (bits + mostBits - 1) / mostBits;
        int digitBits = (bits + passes - 1) / passes;
        for (int pass = 0; pass < passes; pass++) {
            sortByDigit(least, pass * digitBits, (1 << digitBits) - 1);
        }
    }

    private void sortByDigit(long least, int shift, int mask) {
        RecordArray from = entries;
        RecordArray to = spare;
        Arrays.fill(places, 0, mask + 1, 0);
        for (int i = 0; i < size; i++) {
            places[(int) ((Memory.getLong(from.pointer(i)) - least) >>> shift) & mask]++;
        }
        int before = 0;
        for (int digit = 0; digit <= mask; digit++) {
            int count = places[digit];
            places[digit] = before;
            before += count;
        }
        for (int i = 0; i < size; i++) {
            long entry = from.pointer(i);
            long firstRow = Memory.getLong(entry);
            int place = places[(int) ((firstRow - least) >>> shift) & mask]++;
            put(to.pointer(place), firstRow, Memory.getLong(entry + PAYLOAD));
        }
        entries = to;
        spare = from;
    }

    private static void put(long entry, long firstRow, long payload) {
        Memory.putLong(entry, firstRow);
        Memory.putLong(entry + PAYLOAD, payload);
    }
}
