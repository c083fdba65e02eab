package io.millrace.row.internal;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds what could be a card's number in text that a user wrote, such as a query, where no type says what is secret. */
public final class CardNumbers {
    private static final Pattern CANDIDATE = Pattern.compile("(?<![\\d.])[2-6]\\d{12,18}(?!\\.?\\d)");

    private CardNumbers() {}

    public static Optional<MatchResult> firstIn(String text) {
        return CANDIDATE
                .matcher(text)
                .results()
                .filter(found -> hasCheckDigit(found.group()))
                .findFirst();
    }

    /** The text with a star for each of their digits. */
    public static String starredIn(String text) {
        return CANDIDATE
                .matcher(text)
                .replaceAll(found ->
                        hasCheckDigit(found.group()) ? "*".repeat(found.group().length()) : found.group());
    }

    /** Luhn's test, which every card's number passes. */
    private static boolean hasCheckDigit(String digits) {
        int sum = 0;
        for (int i = 0; i < digits.length(); i++) {
            int term = (digits.charAt(digits.length() - 1 - i) - '0') << (i % 2);
            sum += term > 9 ? term - 9 : term;
        }
        return sum % 10 == 0;
    }
}
