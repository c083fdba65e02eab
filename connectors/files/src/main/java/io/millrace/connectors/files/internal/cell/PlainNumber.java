package io.millrace.connectors.files.internal.cell;

import io.millrace.row.internal.Int128;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Reads the form that most numbers have, in one pass: digits that fit a long, with no leading zero, and perhaps a minus
 * before them and a point among them. {@link CellNumber} reads the same, and all others. One thread owns it.
 */
final class PlainNumber {
    /** So many digits can't wrap past the sign bit. */
    private static final int MAX_DIGITS = 19;

    private static final long MAX_EXACT_INTEGER = 1L << 53;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000};

    private boolean negative;
    private long digits;
    private int wholeDigits;
    private int places;

    /** Whether the whole cell is such a number. */
    boolean parse(RecordCells cells, int cell) {
        int end = cells.start(cell) + cells.length(cell);
        return scan(cells.bytes(), cells.start(cell), end) == end;
    }

    /** Reads the number that starts here, and gives its end; -1 if there is none. The array has a word's padding past {@code to}. */
    int scan(byte[] text, int from, int to) {
        negative = text[from] == '-' && from < to;
        int first = negative ? from + 1 : from;
        digits = 0;
        int point = addDigits(text, first, to);
        int end = text[point] == '.' && point < to ? addDigits(text, point + 1, to) : point;
        wholeDigits = point - first;
        places = Math.max(0, end - point - 1);
        boolean isPlain = wholeDigits > 0
                && end != point + 1
                && wholeDigits + places <= MAX_DIGITS
                && digits >= 0
                && (text[first] != '0' || wholeDigits == 1);
        return isPlain ? end : -1;
    }

    /** Takes a run of digits eight at a time, so that no branch depends on its length within a word. It gives the run's end. */
    private int addDigits(byte[] text, int from, int to) {
        int at = from;
        int count;
        do {
            long word = (long) WORDS.get(text, at) ^ ('0' * EACH_BYTE);
            // A byte that is over 9 gets its high bit set. Its carry can only spoil later bytes.
            long others = ((word + (0x7F - 9) * EACH_BYTE) | word) & (EACH_BYTE << 7);
            count = Math.min(Long.numberOfTrailingZeros(others) >>> 3, to - at);
            int halfGap = (Long.BYTES - count) << 2;
            digits = digits * POWERS_OF_TEN[count] + valueOf(word << halfGap << halfGap);
            at += count;
        } while (count == Long.BYTES);
        return at;
    }

    /** Of eight digits, one to a byte and the first in the lowest. It joins neighbours into pairs, fours and eights. */
    private static long valueOf(long eight) {
        long pairs = (eight * 10 + (eight >>> 8)) & 0x00FF_00FF_00FF_00FFL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000_FFFF_0000_FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFF_FFFFL;
    }

    /** The digits before the point. */
    int wholeDigits() {
        return wholeDigits;
    }

    /** The digits after the point. */
    int places() {
        return places;
    }

    /** Whether a double holds its digits, without their point. */
    boolean isShort() {
        return digits < MAX_EXACT_INTEGER;
    }

    /** The nearest double to a number that {@link #isShort}: both operands are exact, so the one rounding is the right one. */
    double toDouble() {
        double size = places == 0 ? digits : digits / Int128.powerOfTen(places);
        return negative ? -size : size;
    }

    /** The number times 10 to a scale of at least its {@link #places}, where that fits a long. */
    long unscaled(int scale) {
        long size = digits;
        for (int place = places; place < scale; place++) {
            size *= 10;
        }
        return negative ? -size : size;
    }
}
