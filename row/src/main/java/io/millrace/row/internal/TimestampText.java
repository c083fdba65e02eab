package io.millrace.row.internal;

import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Reads the date-time spellings that put the year first, and so have one meaning. One thread owns it, and it allocates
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
    private static final int FIRST_YEAR = 1678;
    private static final int LAST_YEAR = 2261;
    private static final long DAYS_BEFORE_1970 = daysBefore(1970);

    private DirectBuffer text = new UnsafeBuffer(0, 0);
    private int at;
    private int end;
    private boolean valid;
    private final Zone zone;

    public TimestampText() {
        this(ZoneOffset.UTC);
    }

    public TimestampText(ZoneId zoneId) {
        zone = new Zone(zoneId);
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
        timeNs += timeFollows ? timeOfDayNs() : 0;
        skipSpaces();
        timeNs = at < end ? timeNs - offsetSeconds() * NS_PER_SECOND : zone.toEpochNs(timeNs);
        skipSpaces();
        // Eight bare digits are a number.
        return valid && at == end && (timeFollows || separator != 0) ? timeNs : INVALID;
    }

    private long timeOfDayNs() {
        int hour = number(1, 2, 0, 23);
        boolean colons = take(':');
        int minute = number(2, 2, 0, 59);
        int second = 0;
        long fractionNs = 0;
        if (colons ? take(':') : atDigit()) {
            second = number(2, 2, 0, 59);
            fractionNs = take('.') || take(',') ? fractionNs() : 0;
        }
        return ((hour * 60L + minute) * 60 + second) * NS_PER_SECOND + fractionNs;
    }

    private long fractionNs() {
        valid &= atDigit();
        long fractionNs = 0;
        for (int place = 0; place < FRACTION_DIGITS; place++) {
            fractionNs = fractionNs * 10 + (atDigit() ? text.getByte(at++) - '0' : 0);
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
        int value = 0;
        while (at - first < maxDigits && atDigit()) {
            value = value * 10 + text.getByte(at++) - '0';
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
