package io.millrace.row.internal.convert;

import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.RowBytes;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Parses a number from UTF-8 text: an optional sign, digits with an optional point, an optional exponent, and spaces
 * around. One thread owns it. It allocates only in {@link #toDouble}, past 15 digits or a power of 22.
 */
public final class NumberText {
    private static final int MAX_EXPONENT = 100_000;
    private static final int MAX_EXACT_POWER = 22;
    private static final long MAX_EXACT_DOUBLE = 1L << 53;

    private DirectBuffer text = new UnsafeBuffer(0, 0);
    private int start;
    private int end;
    private int at;
    private boolean negative;
    private long digits;
    private int exponent;
    private boolean truncated;

    /** Reads a STRING field, or a JSON field that holds a number or a string. The field is not NULL. */
    public boolean parse(RowBytes row, Column column) {
        int offset = row.bytesStart(column.offset());
        int length = row.bytesLength(column.offset());
        int quote = quoteBytes(row, column);
        return parse(row.buffer(), offset + quote, length - 2 * quote);
    }

    /** The bytes to skip at each end of the value: 1 for the quotes of a JSON string, else 0. */
    public static int quoteBytes(RowBytes row, Column column) {
        return column.type().kind() == FieldType.Kind.JSON
                        && row.bytesLength(column.offset()) >= 2
                        && row.buffer().getByte(row.bytesStart(column.offset())) == '"'
                ? 1
                : 0;
    }

    /** Whether the text is a number. If so, the other methods return it for as long as the bytes don't change. */
    public boolean parse(DirectBuffer bytes, int offset, int length) {
        text = bytes;
        at = offset;
        end = offset + length;
        while (at < end && bytes.getByte(at) == ' ') {
            at++;
        }
        while (end > at && bytes.getByte(end - 1) == ' ') {
            end--;
        }
        start = at;
        digits = 0;
        exponent = 0;
        truncated = false;
        negative = takeSign();
        int digitCount = takeDigits(false);
        if (take('.')) {
            digitCount += takeDigits(true);
        }
        return digitCount > 0 && (!(take('e') || take('E')) || takeExponent()) && at == end;
    }

    /** The nearest double. */
    public double toDouble() {
        if (truncated || digits > MAX_EXACT_DOUBLE || Math.abs(exponent) > MAX_EXACT_POWER) {
            return Double.parseDouble(text.getStringWithoutLengthAscii(start, end - start));
        }
        // Both operands are exact, so the one rounding is the right one.
        double size = exponent < 0 ? digits / Int128.powerOfTen(-exponent) : digits * Int128.powerOfTen(exponent);
        return negative ? -size : size;
    }

    /** The leading digits that fit a long, signed. The number is this times 10 to the {@link #exponent}. */
    public long digits() {
        return negative ? -digits : digits;
    }

    public int exponent() {
        return exponent;
    }

    /** Whether {@link #digits} has dropped digits other than 0. */
    public boolean isTruncated() {
        return truncated;
    }

    private int takeDigits(boolean afterPoint) {
        int first = at;
        boolean full = exponent > 0;
        while (atDigit()) {
            int digit = text.getByte(at++) - '0';
            full |= digits > (Long.MAX_VALUE - digit) / 10;
            if (full) {
                truncated |= digit != 0;
                exponent += afterPoint ? 0 : 1;
            } else {
                digits = digits * 10 + digit;
                exponent -= afterPoint ? 1 : 0;
            }
        }
        return at - first;
    }

    private boolean takeExponent() {
        boolean below = takeSign();
        int first = at;
        int size = 0;
        while (atDigit()) {
            size = Math.min(MAX_EXPONENT, size * 10 + text.getByte(at++) - '0');
        }
        exponent += below ? -size : size;
        truncated |= size == MAX_EXPONENT;
        return at > first;
    }

    private boolean takeSign() {
        return !take('+') && take('-');
    }

    private boolean atDigit() {
        return at < end && text.getByte(at) >= '0' && text.getByte(at) <= '9';
    }

    private boolean take(char wanted) {
        boolean found = at < end && text.getByte(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }
}
