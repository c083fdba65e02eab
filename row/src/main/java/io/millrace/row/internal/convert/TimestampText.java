package io.millrace.row.internal.convert;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.RowBytes;
import java.nio.charset.StandardCharsets;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Parses the date-time formats that put the year first, and so are unambiguous. One thread owns it, and it allocates
 * nothing.
 *
 * <pre>
 * 2024-03-10   2024/3/10 14:05   2024-03-10T14:05:09.123456789+01:00   2024-03-10 14:05:09,5 UTC   20240310-14:05:09.123
 * </pre>
 *
 * <p>A time with no offset is on the wall clock of a zone, which by default is UTC.
 */
public final class TimestampText {
    /** What {@link #parse} gives for other text, and for a time outside the years 1678 to 2261. */
    public static final long INVALID = Long.MIN_VALUE;

    private static final long NS_PER_SECOND = 1_000_000_000L;
    private static final int FRACTION_DIGITS = 9;
    private static final int MINUTE_BYTES = "2024-03-10T14:05".length();
    private static final int FIRST_YEAR = 1678;
    private static final int LAST_YEAR = 2261;
    private static final long DAYS_BEFORE_1970 = daysBefore(1970);

    private DirectBuffer text = new UnsafeBuffer(0, 0);
    private int at;
    private int end;
    private boolean valid;
    private final ZoneConverter zone;

    // Caches the last 16-byte prefix, up to the minute, and its local time. Consecutive rows mostly share it.
    private long minuteHead;
    private long minuteTail;
    private long minuteNs = INVALID;

    public TimestampText() {
        this(ZoneOffset.UTC);
    }

    public TimestampText(ZoneId zoneId) {
        zone = new ZoneConverter(zoneId);
    }

    /** Parses text that is not in a row. This overload allocates. */
    public long parse(String input) {
        byte[] bytes = input.getBytes(StandardCharsets.UTF_8);
        return parse(new UnsafeBuffer(bytes), 0, bytes.length);
    }

    /** Reads a STRING field, or a JSON field that holds a string. The field is not NULL. */
    public long parse(RowBytes row, Column column) {
        int quote = NumberText.quoteBytes(row, column);
        return parse(
                row.buffer(), row.bytesStart(column.offset()) + quote, row.bytesLength(column.offset()) - 2 * quote);
    }

    /** The time in epoch nanoseconds, or {@link #INVALID}. */
    public long parse(DirectBuffer bytes, int offset, int length) {
        text = bytes;
        at = offset;
        end = offset + length;
        valid = true;
        if (length >= MINUTE_BYTES
                && minuteNs != INVALID
                && bytes.getLong(offset) == minuteHead
                && bytes.getLong(offset + Long.BYTES) == minuteTail) {
            at += MINUTE_BYTES;
            return inZone(minuteNs + secondsNs(true));
        }
        return parseAnew();
    }

    private long parseAnew() {
        int start = at;
        skipSpaces();
        int year = number(4, 4, FIRST_YEAR, LAST_YEAR);
        int separator = peek() == '-' || peek() == '/' || peek() == '.' ? text.getByte(at++) : 0;
        int month = number(separator == 0 ? 2 : 1, 2, 1, 12);
        valid &= separator == 0 || take(separator);
        int day = number(separator == 0 ? 2 : 1, 2, 1, 31);
        if (!valid || day > Month.of(month).length(Year.isLeap(year))) {
            return INVALID;
        }
        long days = daysBefore(year) - DAYS_BEFORE_1970 + Month.of(month).firstDayOfYear(Year.isLeap(year)) + day - 2;
        long timeNs = days * 86_400 * NS_PER_SECOND;
        boolean timeFollows = take('T') || take('t') || (separator == 0 && take('-')) || (skipSpaces() && at < end);
        if (!timeFollows) {
            // Eight bare digits are a number.
            return separator == 0 ? INVALID : inZone(timeNs);
        }
        int hour = number(1, 2, 0, 23);
        boolean colons = take(':');
        timeNs += (hour * 60L + number(2, 2, 0, 59)) * 60 * NS_PER_SECOND;
        if (valid && colons && at - start == MINUTE_BYTES) {
            minuteHead = text.getLong(start);
            minuteTail = text.getLong(start + Long.BYTES);
            minuteNs = timeNs;
        }
        return inZone(timeNs + secondsNs(colons));
    }

    private long secondsNs(boolean colons) {
        if (!(colons ? take(':') : atDigit())) {
            return 0;
        }
        return number(2, 2, 0, 59) * NS_PER_SECOND + (take('.') || take(',') ? fractionNs() : 0);
    }

    /** Parses the optional offset that ends the text, and converts the local time to epoch nanoseconds. */
    private long inZone(long localNs) {
        skipSpaces();
        long timeNs = at < end ? localNs - offsetSeconds() * NS_PER_SECOND : zone.toEpochNs(localNs);
        skipSpaces();
        return valid && at == end ? timeNs : INVALID;
    }

    private long fractionNs() {
        int first = at;
        long fractionNs = number(1, FRACTION_DIGITS, 0, Integer.MAX_VALUE);
        for (int place = at - first; place < FRACTION_DIGITS; place++) {
            fractionNs *= 10;
        }
        while (peek() == '0') {
            at++;
        }
        return fractionNs;
    }

    private int offsetSeconds() {
        if (take('Z') || take('z')) {
            return 0;
        }
        if (take('U')) {
            valid &= take('T') && take('C');
        } else if (take('G')) {
            valid &= take('M') && take('T');
        }
        int sign = take('+') ? 1 : take('-') ? -1 : 0;
        if (sign == 0) {
            return 0;
        }
        int hours = number(2, 2, 0, 18);
        int minutes = take(':') || atDigit() ? number(2, 2, 0, 59) : 0;
        return sign * (hours * 60 + minutes) * 60;
    }

    private int number(int minDigits, int maxDigits, int min, int max) {
        int first = at;
        int last = Math.min(end, first + maxDigits);
        int value = 0;
        for (; at < last; at++) {
            int digit = text.getByte(at) - '0';
            if (digit < 0 || digit > 9) {
                break;
            }
            value = value * 10 + digit;
        }
        valid &= at - first >= minDigits && value >= min && value <= max;
        return value;
    }

    private static long daysBefore(int year) {
        int past = year - 1;
        return past * 365L + past / 4 - past / 100 + past / 400;
    }

    private boolean skipSpaces() {
        int first = at;
        while (peek() == ' ') {
            at++;
        }
        return at > first;
    }

    private boolean atDigit() {
        return peek() >= '0' && peek() <= '9';
    }

    private boolean take(int wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private int peek() {
        return at < end ? text.getByte(at) : -1;
    }
}
