package io.millrace.engine.internal.mask;

import io.millrace.row.internal.CardNumbers;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;

/** A field's text in the row at hand, or its digits if it is a whole number. It allocates nothing. One thread at a time owns it. */
final class ClearValue {
    private final byte[] digits = new byte[CardNumbers.MAX_PLAIN_DIGITS];
    private int digitCount;
    private byte[] bytes = digits;
    private int start;
    private int length;

    /** Takes a field that is not NULL. */
    ClearValue of(FlatRow row, Column text) {
        bytes = Objects.requireNonNull(row.buffer().byteArray());
        start = row.buffer().wrapAdjustment() + row.bytesStart(text.offset());
        length = row.bytesLength(text.offset());
        digitCount = CardNumbers.plainDigits(bytes, start, length, digits);
        return this;
    }

    int length() {
        return digitCount > 0 ? digitCount : length;
    }

    /** 0 unless it is a whole number. */
    int digitCount() {
        return digitCount;
    }

    boolean isCard() {
        return CardNumbers.isCard(digits, 0, digitCount);
    }

    /** The nearest double; NaN unless it is a whole number that begins with another digit than 0. */
    double number() {
        double value = digitCount == 0 || digits[0] == '0' ? Double.NaN : 0;
        for (int i = 0; i < digitCount; i++) {
            value = 10 * value + (digits[i] - '0');
        }
        return value;
    }

    /** This one allocates. */
    BigDecimal exactNumber() {
        return new BigDecimal(new String(digits, 0, digitCount, StandardCharsets.US_ASCII));
    }

    /** For a value that is not empty. */
    boolean isIn(byte[] text, int offset, int textLength) {
        if (digitCount > 0) {
            return CardNumbers.isIn(text, offset, textLength, digits, digitCount);
        }
        for (int at = offset; at + length <= offset + textLength; at++) {
            if (text[at] == bytes[start] && Arrays.equals(text, at, at + length, bytes, start, start + length)) {
                return true;
            }
        }
        return false;
    }
}
