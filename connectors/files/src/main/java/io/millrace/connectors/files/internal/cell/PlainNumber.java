package io.millrace.connectors.files.internal.cell;

import io.millrace.row.internal.Int128;

/**
 * Reads the form that most numbers have, in one pass: digits that fit a long, with no leading zero, and perhaps a minus
 * before them and a point among them. {@link CellNumber} reads the same, and all others. One thread owns it.
 */
final class PlainNumber {
    /** So many digits can't wrap past the sign bit. */
    private static final int MAX_DIGITS = 19;

    private static final long MAX_EXACT_INTEGER = 1L << 53;

    private final char[] text = new char[MAX_DIGITS + "-.".length()];
    private boolean negative;
    private long digits;
    private int wholeDigits;
    private int places;

    /** Whether the whole cell is such a number. */
    boolean parse(RecordCells cells, int cell) {
        int length = cells.length(cell);
        if (length > text.length) {
            return false;
        }
        for (int at = 0; at < length; at++) {
            text[at] = (char) cells.byteAt(cell, at);
        }
        return scan(text, 0, length) == length;
    }

    /** Reads the number that starts here, and gives its end; -1 if there is none. */
    int scan(char[] chars, int from, int to) {
        negative = from < to && chars[from] == '-';
        int first = negative ? from + 1 : from;
        int at = first;
        int point = -1;
        long value = 0;
        while (at < to) {
            char digit = (char) (chars[at] - '0');
            if (digit <= 9) {
                value = value * 10 + digit;
            } else if (chars[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
            at++;
        }
        digits = value;
        wholeDigits = (point < 0 ? at : point) - first;
        places = point < 0 ? 0 : at - point - 1;
        boolean isPlain = wholeDigits > 0
                && point != at - 1
                && wholeDigits + places <= MAX_DIGITS
                && value >= 0
                && (chars[first] != '0' || wholeDigits == 1);
        return isPlain ? at : -1;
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
