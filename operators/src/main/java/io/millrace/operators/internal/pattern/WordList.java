package io.millrace.operators.internal.pattern;

import java.util.Arrays;

/** Words on the heap, for the work on one row. It grows on demand, and keeps its room. One thread owns it. */
final class WordList {
    private static final int FIRST_WORDS = 64;

    long[] words = new long[FIRST_WORDS];
    int size;

    /** Adds so many words with any content, and returns where they start. It may replace {@link #words}. */
    int reserve(int count) {
        int start = size;
        size += count;
        if (size > words.length) {
            words = Arrays.copyOf(words, Math.max(size, 2 * words.length));
        }
        return start;
    }

    void add(long word) {
        int at = reserve(1);
        words[at] = word;
    }

    void add(long first, long second) {
        int at = reserve(2);
        words[at] = first;
        words[at + 1] = second;
    }

    void addAll(long[] source, int from, int count) {
        int at = reserve(count);
        for (int i = 0; i < count; i++) {
            words[at + i] = source[from + i];
        }
    }
}
