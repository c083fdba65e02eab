package io.millrace.cli.stored;

import io.millrace.row.FieldType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The kinds of key in the stored journals, which hold these very values. */
enum Key {
    NONE(),
    BIGINT(new Part(FieldType.BIGINT, 0L, null, 1L, -1L, 4096L, Long.MIN_VALUE, Long.MAX_VALUE)),
    DOUBLE(new Part(FieldType.DOUBLE, 0.0, -0.0, null, Double.NaN, 1.5, Double.NEGATIVE_INFINITY, Double.MIN_VALUE)),
    DECIMAL(new Part(
            FieldType.decimal(38, 2),
            new BigDecimal("0.00"),
            null,
            new BigDecimal("0.01"),
            new BigDecimal("-0.01"),
            // Its low 64 bits are those of 0.01.
            new BigDecimal("184467440737095516.17"),
            new BigDecimal("-999999999999999999999999999999999999.99"))),
    TEXT(new Part(
            FieldType.STRING,
            "",
            null,
            "IBM",
            "IBM\0",
            "0123456789abcdef",
            "0123456789abcdefg",
            "0123456789abcdefghijklmnopqrs",
            "long".repeat(150),
            "Zürich 東京 \uD83D\uDE00")),
    /** Text comes both first and last, since only the last field is stored without its length. */
    COMPOSITE(
            new Part(FieldType.STRING, "a", "ab", "", null, null, "é".repeat(20), "a", "a"),
            new Part(FieldType.BIGINT, 0L, 0L, null, null, 7L, -1L, 0L, null),
            new Part(FieldType.BOOLEAN, true, true, false, null, null, true, false, true),
            new Part(FieldType.STRING, "bc", "c", "", null, "", "x".repeat(29), "bc", "bc")),
    PAIR(
            new Part(FieldType.BIGINT, 1L, 1L, 0L, null, 0L, null, 1L << 40),
            new Part(FieldType.STRING, "IBM", "MSFT", "", "", null, null, "0123456789abcdefg"));

    /** One field, with its value in each key. */
    private record Part(FieldType type, List<Object> values) {
        Part(FieldType type, Object... values) {
            this(type, Arrays.asList(values));
        }
    }

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Part> parts;

    Key(Part... parts) {
        this.parts = List.of(parts);
    }

    String[] names() {
        return IntStream.range(0, parts.size()).mapToObj(i -> "k" + i).toArray(String[]::new);
    }

    FieldType type(int field) {
        return parts.get(field).type;
    }

    /** The fields of one of the keys. The numbers wrap around. */
    List<Object> values(int number) {
        List<Object> values = new ArrayList<>();
        parts.forEach(part -> values.add(part.values.get(number % part.values.size())));
        return values;
    }
}
