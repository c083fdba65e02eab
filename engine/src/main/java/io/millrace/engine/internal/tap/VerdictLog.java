package io.millrace.engine.internal.tap;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** One bit for each row that has come to a place, which says whether it passed. One thread adds to it, and any may read it meanwhile. */
public final class VerdictLog {
    private static final int FIRST_BYTES = 64;

    private final AtomicLong size = new AtomicLong();
    private final AtomicLong lastSequence = new AtomicLong();
    private volatile byte[] bits = new byte[FIRST_BYTES];

    /** The verdicts that {@link #bytesFrom} gave. */
    public static VerdictLog of(byte[] bytes) {
        VerdictLog log = new VerdictLog();
        log.bits = bytes.clone();
        log.size.set((long) bytes.length * Byte.SIZE);
        return log;
    }

    /** The bytes that later verdicts won't change. */
    public int fullBytes() {
        return (int) (size.get() / Byte.SIZE);
    }

    /** The first row is the lowest bit, and the last byte may be partly used. */
    public byte[] bytesFrom(int offset) {
        int end = (int) ((size.get() + Byte.SIZE - 1) / Byte.SIZE);
        return Arrays.copyOfRange(bits, offset, end);
    }

    long size() {
        return size.get();
    }

    /** Every row of an earlier entry has its verdict. */
    long lastSequence() {
        return lastSequence.get();
    }

    boolean get(long row) {
        return (bits[(int) (row / Byte.SIZE)] >> (row % Byte.SIZE) & 1) != 0;
    }

    void add(boolean passes, long sequence) {
        long row = size.getPlain();
        int at = (int) (row / Byte.SIZE);
        byte[] bytes = bits;
        if (at == bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * at);
            bits = bytes;
        }
        if (passes) {
            bytes[at] = (byte) (bytes[at] | 1 << (row % Byte.SIZE));
        }
        size.setRelease(row + 1);
        lastSequence.setRelease(sequence);
    }

    /** Nobody may be reading it. */
    void clear() {
        if (size.getPlain() > 0) {
            size.set(0);
            lastSequence.set(0);
            bits = new byte[FIRST_BYTES];
        }
    }
}
