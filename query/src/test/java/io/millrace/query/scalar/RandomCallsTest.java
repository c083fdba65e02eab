package io.millrace.query.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.millrace.query.internal.runtime.JsonValues;
import io.millrace.query.internal.runtime.scalar.Doubles;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded rows through one query each, against the JDK and Jackson. A site sees many rows here, so what it keeps shows. */
class RandomCallsTest {
    private static final Schema TEXTS = Schema.builder().string("a").string("b").build();

    private final Random random = new Random(5);

    @Test
    void likeAgreesWithARegularExpression() {
        check(
                "like(a, b)",
                () -> List.of(text(6, "a", "é", "😀"), text(5, "a", "é", "😀", "%", "_")),
                (a, b) -> a.matches(b.replace("%", ".*").replace('_', '.')));
    }

    @Test
    void searchesAgreeWithTheJdkForShortAndLongParts() {
        check(
                "concat(indexof(a, b), replace(a, b, '-'))",
                () -> List.of(text(60, "aaaaé", "aaaaé", "aaa"), "a" + text(8, "aaaaé", "aaa")),
                (a, b) -> "'" + a.indexOf(b) + a.replace(b, "-") + "'");
    }

    @Test
    void trimForgetsTheLastRowsCharacters() {
        check(
                "ltrim(a, b)",
                () -> List.of(text(6, "a", "b", "é", "😀"), "é" + text(2, "a", "b", "😀")),
                (a, b) -> "'" + a.replaceFirst("^[" + b + "]*", "") + "'");
    }

    @Test
    void aPatternFromAColumnFollowsEachRow() {
        check(
                "regexp_matches(a, b)",
                () -> List.of(text(4, "a", "😀"), text(2, "a", "😀", "^", ".")),
                (a, b) -> Pattern.compile(b).matcher(a).find());
    }

    @Test
    void jsonValidAgreesWithJackson() {
        String[] parts = {
            "[", "]", "{", "}", "[1,", "{\"a\":", ",", ":", "\"", "\"é\"", "\\", "\\n", "\\u00e9", "\\u0", "0", "1",
            "-", ".", "e", "+", " ", "\n", "true", "nul", "null"
        };
        check(
                "json_valid(a)",
                () -> List.of(random.nextBoolean() ? text(6, parts) : "[" + text(3, parts) + "]", ""),
                (a, b) -> compact(a) != null);
    }

    @Test
    void numbersInArraysAreEqualWhereBigDecimalsAre() {
        check(
                "array_contains(concat('[', a, ']'), from_json(b))",
                () -> List.of(number(), number()),
                (a, b) -> new BigDecimal(a).compareTo(new BigDecimal(b)) == 0);
    }

    @Test
    void roundingAgreesWithBigDecimal() {
        Schema schema =
                Schema.builder().decimal("x", 30, 4).float64("d").int64("n").build();
        List<List<Object>> rows = new ArrayList<>();
        List<List<String>> expected = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            BigDecimal x = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 4 - random.nextInt(7));
            BigDecimal d = BigDecimal.valueOf(random.nextInt(), random.nextInt(7));
            int places = random.nextInt(14) - 7;
            rows.add(List.of(x, d.doubleValue(), (long) places));
            expected.add(List.of(
                    "decimal "
                            + x.setScale(places, RoundingMode.HALF_UP)
                                    .setScale(4, RoundingMode.UNNECESSARY)
                                    .toPlainString(),
                    "decimal " + x.setScale(0, RoundingMode.FLOOR).toPlainString(),
                    String.valueOf(d.setScale(places, RoundingMode.DOWN).doubleValue())));
        }
        assertThat(Expressions.run("SELECT round(x, n), floor(x), trunc(d, n) FROM t", schema, rows))
                .isEqualTo(expected);
    }

    @Test
    void randSpreadsConsecutiveSeedsAndPlacesEvenly() {
        int[] cells = new int[100];
        for (long seed = 0; seed < 100_000; seed++) {
            cells[(int) (Doubles.random(seed, 7) * 10) * 10 + (int) (Doubles.random(seed, 8) * 10)]++;
        }
        // Five standard deviations.
        assertThat(Arrays.stream(cells)).allMatch(count -> Math.abs(count - 1000) < 160);
    }

    private void check(String call, Supplier<List<String>> row, BiFunction<String, String, Object> reference) {
        List<List<String>> rows = Stream.generate(row).limit(5000).toList();
        List<List<String>> results = Expressions.run("SELECT " + call + " AS r FROM t", TEXTS, rows);
        for (int i = 0; i < rows.size(); i++) {
            Object expected = reference.apply(rows.get(i).get(0), rows.get(i).get(1));
            assertThat(results.get(i)).as("%s", rows.get(i)).containsExactly(expected.toString());
        }
        assertThat(new HashSet<>(results)).hasSizeGreaterThan(1);
    }

    private String number() {
        return text(1, "-")
                + List.of("0", "1", "10", "100").get(random.nextInt(4))
                + text(1, ".0", ".1", ".10", ".01")
                + text(1, "e1", "E+2", "e-1", "e-02");
    }

    private String text(int mostParts, String... parts) {
        return random.ints(random.nextInt(mostParts + 1), 0, parts.length)
                .mapToObj(i -> parts[i])
                .collect(Collectors.joining());
    }

    /** What Jackson makes of a text that holds one JSON value; null for any other. */
    private static String compact(String text) {
        StringWriter json = new StringWriter();
        try (JsonParser parser = JsonValues.FACTORY.createParser(text);
                JsonGenerator generator = JsonValues.FACTORY.createGenerator(json)) {
            do {
                if (parser.nextToken() == null) {
                    return null;
                }
                if (parser.currentToken().isNumeric()) {
                    generator.writeNumber(parser.getText());
                } else {
                    generator.copyCurrentEvent(parser);
                }
            } while (!generator.getOutputContext().inRoot());
            generator.flush();
            return parser.nextToken() == null ? json.toString() : null;
        } catch (IOException notJson) {
            return null;
        }
    }
}
