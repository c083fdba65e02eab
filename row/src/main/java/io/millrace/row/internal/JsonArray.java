package io.millrace.row.internal;

import io.millrace.row.BadRowException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Spells fields' values as one JSON array, the same on every JDK. It allocates only for BYTES, for a DECIMAL past 18 digits, and for a DOUBLE outside 1e-10 to
 * 9e15. One thread owns it.
 */
public final class JsonArray {
    private static final int FRACTION_BITS = 52;
    private static final int EXPONENT_BIAS = 1075;

    /** 5 to this power still fits a long. */
    private static final int MAX_PLACES = 27;

    private static final long NS_PER_SECOND = 1_000_000_000L;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int FIRST_YEAR = 1677;
    private static final int LAST_YEAR = 2262;

    /** The epoch day on which each month starts. */
    private static final int[] MONTH_STARTS = IntStream.range(0, 12 * (LAST_YEAR + 1 - FIRST_YEAR))
            .map(month -> (int)
                    LocalDate.of(FIRST_YEAR + month / 12, month % 12 + 1, 1).toEpochDay())
            .toArray();

    private final ExpandableArrayBuffer text = new ExpandableArrayBuffer();
    private int length;

    /** Starts an empty array. */
    public void begin() {
        length = 0;
        put('[');
    }

    /** Adds a value, which is not NULL. */
    public void add(FlatRow row, Column column) {
        if (length > RowBytes.MAX_BYTES) {
            throw new BadRowException("the list of '" + column.name() + "' is past the limit of " + RowBytes.MAX_BYTES
                    + " bytes: collect fewer values");
        }
        if (length > 1) {
            put(',');
        }
        long slot = row.slot(column);
        switch (column.type().kind()) {
            case BOOLEAN -> put(slot != 0 ? "true" : "false");
            case BIGINT -> putDecimal(slot, 0);
            case DOUBLE -> putDouble(Double.longBitsToDouble(slot));
            case TIMESTAMP -> putTime(slot);
            case STRING -> putQuoted(row.buffer(), row.bytesStart(column.offset()), row.bytesLength(column.offset()));
            case JSON -> {
                text.putBytes(length, row.buffer(), row.bytesStart(column.offset()), row.bytesLength(column.offset()));
                length += row.bytesLength(column.offset());
            }
            case DECIMAL, BYTES -> {
                if (!column.isVariable() && row.highBits(column) == slot >> 63) {
                    putDecimal(slot, column.type().scale());
                } else {
                    put(RowText.value(row, column));
                }
            }
        }
    }

    /** Ends the array, and writes it to a JSON column. */
    public void endInto(FlatRow out, Column target) {
        put(']');
        out.putBytes(target, text, 0, length);
    }

    private void putDecimal(long digits, int places) {
        if (digits < 0) {
            put('-');
        }
        int count = 1;
        for (long rest = digits / 10; rest != 0; rest /= 10) {
            count++;
        }
        count = Math.max(count, places + 1);
        length += places == 0 ? count : count + 1;
        int at = length;
        long rest = digits;
        for (int i = 0; i < count; i++, rest /= 10) {
            if (i == places && i > 0) {
                text.putByte(--at, (byte) '.');
            }
            text.putByte(--at, (byte) ('0' + Math.abs(rest % 10)));
        }
    }

    private void putDouble(double value) {
        if (!Double.isFinite(value)) {
            put(Double.isNaN(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
            return;
        }
        if (Double.doubleToRawLongBits(value) < 0) {
            put('-');
        }
        double size = Math.abs(value);
        if (size < 0x1p53 && size == Math.rint(size)) {
            putDecimal((long) size, 0);
        } else if (size < 1e-10 || size >= 0x1p53 || !putFraction(Double.doubleToRawLongBits(size))) {
            BigDecimal exact = new BigDecimal(size);
            int digits = 1;
            while (Double.parseDouble(exact.round(new MathContext(digits)).toString()) != size) {
                digits++;
            }
            put(exact.round(new MathContext(digits)).toString());
        }
    }

    /**
     * Finds the fewest places that read back as this double. It is m / 2^e, so moving the point k places gives m * 5^k / 2^(e - k), which 128 bits hold exactly.
     */
    private boolean putFraction(long bits) {
        long mantissa = (bits & ((1L << FRACTION_BITS) - 1)) | 1L << FRACTION_BITS;
        int shift = EXPONENT_BIAS - (int) (bits >>> FRACTION_BITS);
        long fives = 1;
        for (int places = 0; places <= MAX_PLACES && shift >= 0; places++, shift--, fives *= 5) {
            if (shift >= Long.SIZE - 1) {
                continue;
            }
            long low = mantissa * fives;
            long error = shift == 0 ? 0 : low << -shift >> -shift; // Negative where the digits round up.
            long digits = (shift == 0 ? low : Math.multiplyHigh(mantissa, fives) << -shift | low >>> shift)
                    + (error < 0 ? 1 : 0);
            boolean nearerNeighbour = error > 0 && mantissa == 1L << FRACTION_BITS;
            if (Math.abs(error) <= fives / (nearerNeighbour ? 4 : 2)) {
                int kept = places;
                for (; digits % 10 == 0; digits /= 10) {
                    kept--;
                }
                putDecimal(digits, kept);
                return true;
            }
        }
        return false;
    }

    /** As {@link java.time.Instant} spells it. */
    private void putTime(long epochNs) {
        long seconds = Math.floorDiv(epochNs, NS_PER_SECOND);
        int day = (int) Math.floorDiv(seconds, SECONDS_PER_DAY);
        int second = Math.floorMod(seconds, SECONDS_PER_DAY);
        int found = Arrays.binarySearch(MONTH_STARTS, day);
        int month = found >= 0 ? found : -found - 2;
        putPart('"', FIRST_YEAR + month / 12, 4);
        putPart('-', month % 12 + 1, 2);
        putPart('-', day - MONTH_STARTS[month] + 1, 2);
        putPart('T', second / 3600, 2);
        putPart(':', second / 60 % 60, 2);
        putPart(':', second % 60, 2);
        int fraction = (int) Math.floorMod(epochNs, NS_PER_SECOND);
        if (fraction != 0) {
            int digits = 9;
            for (; fraction % 1000 == 0; fraction /= 1000) {
                digits -= 3;
            }
            putPart('.', fraction, digits);
        }
        put("Z\"");
    }

    private void putPart(char lead, int value, int digits) {
        put(lead);
        text.putNaturalPaddedIntAscii(length, digits, value);
        length += digits;
    }

    private void putQuoted(UnsafeBuffer utf8, int start, int byteCount) {
        put('"');
        for (int at = start; at < start + byteCount; at++) {
            int unit = utf8.getByte(at) & 0xFF;
            if (unit < ' ') {
                put("\\u00");
                put(Character.forDigit(unit >> 4, 16));
                put(Character.forDigit(unit & 0xF, 16));
                continue;
            }
            if (unit == '"' || unit == '\\') {
                put('\\');
            }
            put((char) unit);
        }
        put('"');
    }

    private void put(String ascii) {
        length += text.putStringWithoutLengthAscii(length, ascii);
    }

    private void put(char unit) {
        text.putByte(length++, (byte) unit);
    }
}
