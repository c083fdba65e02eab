package io.millrace.row.internal;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Knows the ways in which people and exports write a card's number. Its methods on bytes allocate nothing. */
public final class CardNumbers {
    /** The room that {@link #plainDigits} needs. */
    public static final int MAX_PLAIN_DIGITS = 40;

    private static final int MIN_DIGITS = 13;
    private static final int MAX_DIGITS = 19;
    private static final Pattern CANDIDATE = Pattern.compile(
            "(?<![\\d.])[2-6](?:\\d{12,18}|\\d{3}(?:[ -]\\d{4}){3}|\\d{3}[ -]\\d{6}[ -]\\d{4,5})(?!\\.?\\d)");

    private CardNumbers() {}

    /** The first that could be a card's in text that a user wrote, where no type says what is secret. */
    public static Optional<MatchResult> firstIn(String text) {
        return CANDIDATE
                .matcher(text)
                .results()
                .filter(found -> isCard(found.group()))
                .findFirst();
    }

    /** The text with stars for all of those. */
    public static String starredIn(String text) {
        return CANDIDATE
                .matcher(text)
                .replaceAll(found ->
                        isCard(found.group()) ? "*".repeat(found.group().length()) : found.group());
    }

    /** Whether all of the text could be a card's number. */
    public static boolean isCard(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        byte[] digits = new byte[MAX_PLAIN_DIGITS];
        return isCard(digits, 0, plainDigits(utf8, 0, utf8.length, digits));
    }

    /** Whether these digits have a card's length and first digit, and pass Luhn's test. */
    public static boolean isCard(byte[] digits, int from, int to) {
        if (to - from < MIN_DIGITS || to - from > MAX_DIGITS || digits[from] < '2' || digits[from] > '6') {
            return false;
        }
        int sum = 0;
        for (int i = 0; i < to - from; i++) {
            int term = (digits[to - 1 - i] - '0') << (i % 2);
            sum += term > 9 ? term - 9 : term;
        }
        return sum % 10 == 0;
    }

    /**
     * Copies a whole number's digits, and gives their count, or 0 for any other value. It passes over spaces around it, a spreadsheet's {@code '} or
     * {@code ="..."}, a last {@code .0}, the gaps between a card's groups, and zeros before a card's number. Tokens depend on this, so it can never change.
     */
    public static int plainDigits(byte[] value, int offset, int length, byte[] digits) {
        int from = offset;
        int to = offset + length;
        while (from < to && isBlank(value[from])) {
            from++;
        }
        while (from < to && isBlank(value[to - 1])) {
            to--;
        }
        if (to - from > 3 && value[from] == '=' && value[from + 1] == '"' && value[to - 1] == '"') {
            from += 2;
            to--;
        } else if (from < to && value[from] == '\'') {
            from++;
        }
        int zeros = to;
        while (zeros > from && value[zeros - 1] == '0') {
            zeros--;
        }
        boolean hasZeroFraction = zeros < to && zeros > from && value[zeros - 1] == '.';
        return withoutPadding(digits, copyGroups(value, from, hasZeroFraction ? zeros - 1 : to, digits));
    }

    /** Whether some text has these digits in a row, with any spaces and dashes among them. */
    public static boolean isIn(byte[] text, int offset, int length, byte[] digits, int count) {
        int end = offset + length;
        for (int start = offset; start + count <= end; start++) {
            int same = 0;
            for (int at = start; at < end && same < count; at++) {
                if (text[at] == digits[same]) {
                    same++;
                } else if (same == 0 || (text[at] != ' ' && text[at] != '-')) {
                    break;
                }
            }
            if (same == count) {
                return true;
            }
        }
        return false;
    }

    /** Whether it is a number of a card's size such as 4.11111E+15, which is what a spreadsheet or a float leaves of one. */
    public static boolean hasExponent(byte[] value, int offset, int length) {
        int end = offset + length;
        if (length < 6 || !isDigit(value[offset]) || value[offset + 1] != '.') {
            return false;
        }
        int at = offset + 2;
        while (at < end && isDigit(value[at])) {
            at++;
        }
        if (end - at < 3 || (value[at] != 'E' && value[at] != 'e')) {
            return false;
        }
        at += value[at + 1] == '+' ? 2 : 1;
        return end - at == 2 && value[at] == '1' && isDigit(value[at + 1]);
    }

    /** Only a card's own groups count, since 12-345 and 123-45 may be two accounts. */
    private static int copyGroups(byte[] value, int from, int to, byte[] digits) {
        int count = 0;
        long gaps = 0;
        for (int at = from; at < to; at++) {
            if (isDigit(value[at]) && count < MAX_PLAIN_DIGITS) {
                digits[count++] = value[at];
            } else if ((value[at] == ' ' || value[at] == '-') && at + 1 < to && isDigit(value[at + 1])) {
                gaps |= 1L << count;
            } else {
                return 0;
            }
        }
        boolean isInFours = gaps == (1L << 4 | 1L << 8 | 1L << 12 | (count > 16 ? 1L << 16 : 0)) && count <= MAX_DIGITS;
        boolean hasSixInTheMiddle = gaps == (1L << 4 | 1L << 10) && (count == 14 || count == 15);
        return gaps == 0 || isInFours || hasSixInTheMiddle ? count : 0;
    }

    /** No card begins with 0, but other ids do. */
    private static int withoutPadding(byte[] digits, int count) {
        int zeros = 0;
        while (zeros < count && digits[zeros] == '0') {
            zeros++;
        }
        if (zeros == 0 || !isCard(digits, zeros, count)) {
            return count;
        }
        System.arraycopy(digits, zeros, digits, 0, count - zeros);
        return count - zeros;
    }

    private static boolean isDigit(byte unit) {
        return unit >= '0' && unit <= '9';
    }

    private static boolean isBlank(byte unit) {
        return unit == ' ' || unit == '\t' || unit == '\r' || unit == '\n';
    }
}
