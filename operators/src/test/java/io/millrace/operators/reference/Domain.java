package io.millrace.operators.reference;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.row.FieldType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Random;

/** The values of one key field, drawn so that many are hard to tell apart. */
enum Domain {
    /** Ids, counted up from 0. */
    DENSE,
    SCATTERED,
    DOUBLE,
    BOOLEAN,
    TIMESTAMP,
    DECIMAL,
    WIDE_DECIMAL,
    /** Up to 6 bytes of ASCII. */
    SYMBOL,
    /** Up to about 40 bytes, and now and then some hundreds. */
    TEXT;

    private static final List<Long> LONGS = List.of(0L, 1L, -1L, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32);
    private static final List<Double> DOUBLES = List.of(
            0.0,
            -0.0,
            Double.NaN,
            Double.longBitsToDouble(0xfff8_0000_0000_0001L),
            Double.NEGATIVE_INFINITY,
            Double.MIN_VALUE);
    private static final List<String> SHORT_TEXTS = List.of("", "a", "aa", "\0", "a\0", "\0a", "\1");
    private static final List<String> CHARACTERS = List.of("\0", "b", "\177", "é", "東", "\uD83D\uDE00");

    FieldType type() {
        return switch (this) {
            case DENSE, SCATTERED -> FieldType.BIGINT;
            case DOUBLE -> FieldType.DOUBLE;
            case BOOLEAN -> FieldType.BOOLEAN;
            case TIMESTAMP -> FieldType.TIMESTAMP;
            case DECIMAL -> FieldType.decimal(12, 2);
            case WIDE_DECIMAL -> FieldType.decimal(38, 2);
            case SYMBOL, TEXT -> FieldType.STRING;
        };
    }

    /** One of about {@code range} values or more, or null. */
    Object any(Random random, int range) {
        if (random.nextInt(8) == 0) {
            return null;
        }
        boolean isSpecial = random.nextInt(3) == 0;
        long number = random.nextInt(range);
        return switch (this) {
            case DENSE -> number;
            case SCATTERED -> isSpecial ? pick(random, LONGS) : Long.valueOf(random.nextLong() << random.nextInt(40));
            case DOUBLE -> isSpecial ? pick(random, DOUBLES) : Double.valueOf(number / 8.0 - 1);
            case BOOLEAN -> random.nextBoolean();
            case TIMESTAMP -> Instant.ofEpochSecond(number - 2);
            case DECIMAL -> BigDecimal.valueOf(number - 2, 2);
            case WIDE_DECIMAL ->
                new BigDecimal(
                        BigInteger.valueOf(random.nextInt(3) - 1).shiftLeft(64).add(BigInteger.valueOf(number)), 2);
            case SYMBOL -> isSpecial ? "" : Long.toString(number * 37, 36);
            case TEXT -> isSpecial ? pick(random, SHORT_TEXTS) : text(random, number);
        };
    }

    /** A value that differs from this one in as little as can be. */
    Object near(Random random, Object value, int range) {
        if (this == TEXT && value instanceof String text) {
            int at = text.offsetByCodePoints(0, random.nextInt(text.codePointCount(0, text.length()) + 1));
            return random.nextBoolean() || at == text.length()
                    ? text + "\0"
                    : text.substring(0, at) + pick(random, CHARACTERS) + text.substring(text.offsetByCodePoints(at, 1));
        }
        if (this == SCATTERED && value instanceof Long number) {
            return number ^ (1L << random.nextInt(Long.SIZE));
        }
        return any(random, range);
    }

    private static String text(Random random, long number) {
        String core = Long.toString(number, 36) + (random.nextInt(4) == 0 ? pick(random, CHARACTERS) : "");
        int length = random.nextInt(50) == 0 ? 250 + random.nextInt(400) : random.nextInt(41);
        String filler = "a".repeat(Math.max(0, length - core.getBytes(UTF_8).length));
        return random.nextBoolean() ? core + filler : filler + core;
    }

    private static <T> T pick(Random random, List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
