package io.millrace.connectors.files.internal.cell;

import io.millrace.row.internal.Int128;

/**
 * Reads the spelling that most numbers have, in one pass: digits that fit a long, with no leading zero, and perhaps a minus
 * before them and a point among them. {@link CellNumber} reads the same, and all others. One thread owns it.
 */
final class PlainNumber {
    /** So many digits can't wrap past the sign bit. */
    private static final int MAX_DIGITS = 19;

    private static final long MAX_EXACT_INTEGER = 1L << 53;

    private boolean negative;
    private long digits;
    private int wholeDigits;
    private int places;

    boolean parse(Cells cells, int cell) {
        byte[] bytes = cells.bytes();
        int at = cells.start(cell);
        int end = at + cells.length(cell);
        negative = at < end && bytes[at] == '-';
        int first = negative ? at + 1 : at;
        int point = end;
        long value = 0;
        for (at = first; at < end; at++) {
            int digit = bytes[at] - '0';
            if (digit >= 0 && digit <= 9) {
                value = value * 10 + digit;
            } else if (bytes[at] == '.' && point == end && at + 1 < end) {
                point = at;
            } else {
                return false;
            }
        }
        digits = value;
        wholeDigits = point - first;
        places = Math.max(0, end - point - 1);
        return wholeDigits > 0
                && wholeDigits + places <= MAX_DIGITS
                && value >= 0
                && (bytes[first] != '0' || wholeDigits == 1);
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
