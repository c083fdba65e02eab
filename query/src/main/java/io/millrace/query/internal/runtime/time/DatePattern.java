package io.millrace.query.internal.runtime.time;

import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns patterns such as {@code yyyy-MM-dd HH:mm:ss} into formatters. The letters are StreamSQL's, and some more of Java's. */
public final class DatePattern {
    private static final int MAX_CHARS = 1000;
    private static final int FIRST_SHORT_YEAR = 1969;

    private final DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    private final boolean twelveHours;
    private boolean hasField;

    private DatePattern(boolean twelveHours) {
        this.twelveHours = twelveHours;
    }

    public static DateTimeFormatter compile(String pattern) {
        if (pattern.length() > MAX_CHARS) {
            throw new BadArgumentException("a date pattern of at most " + MAX_CHARS + " characters");
        }
        List<String> tokens = new ArrayList<>();
        for (int at = 0; at < pattern.length(); ) {
            int end = tokenEnd(pattern, at);
            tokens.add(pattern.substring(at, end));
            at = end;
        }
        DatePattern result = new DatePattern(tokens.contains("a"));
        tokens.forEach(result::add);
        return result.finish();
    }

    private static int tokenEnd(String pattern, int start) {
        char first = pattern.charAt(start);
        if (first == '\'') {
            int close = pattern.indexOf('\'', start + 1);
            if (close < 0) {
                throw new BadArgumentException("a date pattern whose quotes are closed");
            }
            return close + 1;
        }
        if (pattern.startsWith("MI", start) || pattern.startsWith("mi", start)) {
            return start + 2;
        }
        int end = start + 1;
        while (end < pattern.length() && pattern.charAt(end) == first) {
            end++;
        }
        return end;
    }

    private void add(String token) {
        char first = token.charAt(0);
        if (first == '\'') {
            builder.appendLiteral(token.length() == 2 ? "'" : token.substring(1, token.length() - 1));
        } else if (first > 'z' || !Character.isLetter(first) || token.equals("T") || token.equals("Z")) {
            builder.appendLiteral(token);
        } else {
            addField(token);
            hasField = true;
        }
    }

    private void addField(String token) {
        switch (token) {
            case "yyyy", "YYYY" -> builder.appendValue(ChronoField.YEAR, 4);
            case "yy", "YY" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_SHORT_YEAR);
            case "MMMM", "MMM" -> addNames(ChronoField.MONTH_OF_YEAR, Month.values(), token);
            case "EEEE", "EEE" -> addNames(ChronoField.DAY_OF_WEEK, DayOfWeek.values(), token);
            case "MM", "M" -> addNumber(ChronoField.MONTH_OF_YEAR, token);
            case "dd", "DD", "d" -> addNumber(ChronoField.DAY_OF_MONTH, token);
            case "HH", "H" -> addNumber(ChronoField.HOUR_OF_DAY, token);
            case "hh", "h" -> addNumber(twelveHours ? ChronoField.CLOCK_HOUR_OF_AMPM : ChronoField.HOUR_OF_DAY, token);
            case "mm", "mi", "MI", "m" -> addNumber(ChronoField.MINUTE_OF_HOUR, token);
            case "ss", "SS", "s" -> addNumber(ChronoField.SECOND_OF_MINUTE, token);
            case "SSS", "SSSSSS", "SSSSSSSSS" ->
                builder.appendFraction(ChronoField.NANO_OF_SECOND, token.length(), token.length(), false);
            case "a" -> builder.appendText(ChronoField.AMPM_OF_DAY, Map.of(0L, "AM", 1L, "PM"));
            case "XXX" -> builder.appendOffset("+HH:MM", "Z");
            case "XX" -> builder.appendOffset("+HHMM", "Z");
            default ->
                throw new BadArgumentException(
                        "a date pattern like 'yyyy-MM-dd HH:mm:ss.SSS', with other letters such as " + token.charAt(0)
                                + " in quotes");
        }
    }

    private void addNumber(ChronoField field, String token) {
        if (token.length() == 1) {
            builder.appendValue(field);
        } else {
            builder.appendValue(field, 2);
        }
    }

    /** English, from the constants' names, since a JVM's locale data may change. */
    private void addNames(ChronoField field, Enum<?>[] constants, String token) {
        Map<Long, String> names = new HashMap<>();
        for (int i = 0; i < constants.length; i++) {
            String name = constants[i].name();
            String rest = name.substring(1, token.length() == 3 ? 3 : name.length());
            names.put(i + 1L, name.charAt(0) + rest.toLowerCase(Locale.ROOT));
        }
        builder.appendText(field, names);
    }

    private DateTimeFormatter finish() {
        if (!hasField) {
            throw new BadArgumentException("a date pattern like 'yyyy-MM-dd HH:mm:ss.SSS'");
        }
        if (!twelveHours) {
            builder.parseDefaulting(ChronoField.HOUR_OF_DAY, 0);
        }
        return builder.parseDefaulting(ChronoField.YEAR, 1970)
                .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
                .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
                .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
                .parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
                .toFormatter(Locale.ROOT)
                .withResolverStyle(ResolverStyle.STRICT);
    }
}
