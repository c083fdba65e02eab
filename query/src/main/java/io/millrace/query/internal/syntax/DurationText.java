package io.millrace.query.internal.syntax;

import io.millrace.operators.internal.Durations;
import io.millrace.row.internal.Suggestions;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses lengths of time such as {@code 200ms}, {@code 1.5s} and {@code 1h30m}. A bare whole number is seconds. */
public final class DurationText {
    private static final int MAX_CHARS = 100;
    private static final Pattern UNIT_WORD =
            Pattern.compile("(?i)(?<!\\p{L})((?:nano|micro|milli)?second|minute|hour|day|week|month|year)s?(?!\\p{L})");
    private static final Pattern PART = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+) *(\\p{L}+) *");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s", "m", "h", "d");
    private static final List<String> UNIT_WORDS =
            List.of("nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours", "days");

    private DurationText() {}

    /** Parses a length that is not part of a query. Throws {@link ValidationException} for a bad one. */
    public static Duration parse(String text, String what) {
        return parse(new Identifier(text, Span.whole(text)), what);
    }

    /** Parses a length of 0 or more, which messages call {@code what}. */
    public static Duration parse(Identifier word, String what) {
        String text = shortened(word);
        if (text.startsWith("-")) {
            throw new ValidationException(
                    word.span(), what + " is " + word.quoted() + ": give a length of time that is not negative");
        }
        if (text.isEmpty() || text.length() > MAX_CHARS) {
            throw malformed(word, what);
        }
        Matcher part = PART.matcher(text.chars().allMatch(Character::isDigit) ? text + "s" : text);
        BigDecimal totalNs = BigDecimal.ZERO;
        while (part.regionStart() < part.regionEnd()) {
            if (!part.lookingAt()) {
                throw malformed(word, what);
            }
            BigDecimal unitNs = BigDecimal.valueOf(
                    part.group(2).equals("w")
                            ? TimeUnit.DAYS.toNanos(7)
                            : unit(part.group(2), word).toNanos(1));
            totalNs = totalNs.add(new BigDecimal(part.group(1)).multiply(unitNs));
            part.region(part.end(), part.regionEnd());
        }
        if (totalNs.stripTrailingZeros().scale() > 0) {
            throw new ValidationException(word.span(), what + " is " + word.quoted() + ": give whole nanoseconds");
        }
        Duration length =
                Duration.ofNanos(totalNs.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
        try {
            Durations.nonNegativeNs(what, length);
        } catch (IllegalArgumentException e) {
            throw new ValidationException(
                    word.span(), what + " is " + word.quoted() + ": give at most 100 years, '36500d'");
        }
        return length;
    }

    /** Parses a literal or an INTERVAL as a length of 0 or more. */
    public static Duration of(Expr length, String what) {
        return parse(word(length, what), what);
    }

    /** Parses a length that may be negative. */
    public static Duration signed(Identifier word, String what) {
        String text = word.text().strip();
        return text.startsWith("-")
                ? parse(new Identifier(text.substring(1), word.span()), what).negated()
                : parse(word, what);
    }

    public static Duration interval(Identifier word) {
        if (word.text().strip().matches("-?[\\d.]+")) {
            throw new ValidationException(word.span(), "this INTERVAL has no unit: write INTERVAL '5' MINUTE");
        }
        return signed(word, "the interval");
    }

    /** A literal number of the units in which a stream gives its time. */
    public static Duration inUnits(Expr number, TimeUnit unit) {
        Identifier count = word(number, "the length");
        if (count.text().length() > MAX_CHARS || !count.text().matches("-?\\d+\\.?\\d*")) {
            throw new ValidationException(
                    count.span(), count.quoted() + " is not a plain number: write INTERVAL '5' MINUTE");
        }
        return signed(
                new Identifier(
                        new BigDecimal(count.text())
                                        .multiply(BigDecimal.valueOf(unit.toNanos(1)))
                                        .toPlainString() + "ns",
                        count.span()),
                "the length");
    }

    public static Identifier word(Expr length, String what) {
        if (length instanceof Expr.Interval interval) {
            return interval.text();
        }
        if (length instanceof Expr.Literal literal) {
            return new Identifier(literal.text(), literal.span());
        }
        throw new ValidationException(length.span(), what + " has to be written out, like '1m' or INTERVAL '1' MINUTE");
    }

    /** The text, with SQL's unit words such as MINUTE replaced by their short forms. */
    private static String shortened(Identifier word) {
        return word.text().length() > MAX_CHARS
                ? word.text()
                : UNIT_WORD.matcher(word.text().strip()).replaceAll(found -> {
                    String unit = found.group(1).toLowerCase(Locale.ROOT) + "s";
                    if (unit.equals("months") || unit.equals("years")) {
                        throw new ValidationException(
                                word.span(),
                                word.quoted() + " has no fixed length: give days, or use date_add(t, 1, 'month')");
                    }
                    return unit.equals("weeks") ? "w" : UNITS.get(UNIT_WORDS.indexOf(unit));
                });
    }

    /** A sentence that suggests the short form of a unit that was written out, abbreviated or mistyped. */
    public static String unitHint(String unit, List<String> units) {
        String typed = unit.toLowerCase(Locale.ROOT);
        String stem = typed.length() > 2 && typed.endsWith("s") ? typed.substring(0, typed.length() - 1) : typed;
        return UNIT_WORDS.stream()
                .filter(name -> stem.length() > 2 && name.startsWith(stem))
                .findFirst()
                .or(() -> Suggestions.closest(typed, UNIT_WORDS))
                .map(name -> "Did you mean '" + units.get(UNIT_WORDS.indexOf(name)) + "'?")
                .orElse("The units are " + String.join(", ", units) + ".");
    }

    private static TimeUnit unit(String unit, Identifier word) {
        return switch (unit) {
            case "ns" -> TimeUnit.NANOSECONDS;
            case "us", "\u00B5s", "\u03BCs" -> TimeUnit.MICROSECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "s" -> TimeUnit.SECONDS;
            case "m" -> TimeUnit.MINUTES;
            case "h" -> TimeUnit.HOURS;
            case "d" -> TimeUnit.DAYS;
            default ->
                throw new ValidationException(
                        word.span(),
                        "'" + unit + "' is not a unit of time. "
                                + unitHint(
                                        unit,
                                        Stream.concat(UNITS.stream(), Stream.of("w"))
                                                .toList()));
        };
    }

    private static ValidationException malformed(Identifier word, String what) {
        return new ValidationException(
                word.span(),
                what + " is " + word.quoted()
                        + ", which is not a length of time: write it like '200ms', '5s' or '1h30m'");
    }
}
