package io.millrace.engine.internal.time;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;

/** The rows whose times lie too far ahead to be trusted yet, in order of arrival. Its watermark's thread owns it. */
final class PendingJumps implements Persistent {
    static final int MAX_ROWS = 16;

    private final long[] timesNs = new long[MAX_ROWS];
    private final long[] sequences = new long[MAX_ROWS];
    private final long[] positions = new long[MAX_ROWS];
    private int size;

    int size() {
        return size;
    }

    long timeNs(int index) {
        return timesNs[index];
    }

    boolean has(long sequence) {
        for (int i = 0; i < size; i++) {
            if (sequences[i] == sequence) {
                return true;
            }
        }
        return false;
    }

    long leastNs() {
        long leastNs = Long.MAX_VALUE;
        for (int i = 0; i < size; i++) {
            leastNs = Math.min(leastNs, timesNs[i]);
        }
        return leastNs;
    }

    void add(long timeNs, long sequence, long position) {
        timesNs[size] = timeNs;
        sequences[size] = sequence;
        positions[size++] = position;
    }

    /** Reports so many of the first rows as early. */
    void reportEarly(int rows, Arrival to) {
        if (rows > 0) {
            to.onEarly(rows, timesNs[0], sequences[0], positions[0]);
        }
    }

    void remove(int from, int to) {
        System.arraycopy(timesNs, to, timesNs, from, size - to);
        System.arraycopy(sequences, to, sequences, from, size - to);
        System.arraycopy(positions, to, positions, from, size - to);
        size -= to - from;
    }

    @Override
    public void persist(SavedFields fields) {
        size = fields.keep(size);
        for (int i = 0; i < size; i++) {
            timesNs[i] = fields.keep(timesNs[i]);
            sequences[i] = fields.keep(sequences[i]);
            positions[i] = fields.keep(positions[i]);
        }
    }
}
