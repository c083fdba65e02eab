package io.millrace.query;

import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.run;
import static io.millrace.query.Queries.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ExpressionTest {
    private static final Schema SCHEMA = Schema.builder()
            .int64("n")
            .int64("big")
            .int64("none")
            .float64("d")
            .float64("nan")
            .decimal("m", 4)
            .decimal("wide", 38, 2)
            .bool("yes")
            .timestamp("ts")
            .string("s")
            .string("id")
            .string("day")
            .bytes("low")
            .bytes("high")
            .json("jnum")
            .json("jdigits")
            .json("jtext")
            .json("jtrue")
            .json("jnull")
            .json("jtime")
            .json("jlist")
            .json("jbroken")
            .build();
    private static final Object[] VALUES = row(
            7,
            Long.MAX_VALUE,
            null,
            0.1,
            Double.NaN,
            new BigDecimal("0.1"),
            new BigDecimal("9".repeat(36) + ".99"),
            true,
            Instant.parse("2024-03-10T14:05:09Z"),
            "é😀",
            "9007199254740993",
            "2024-03-10",
            new byte[] {1},
            new byte[] {-1},
            " 2.50 ",
            "\"\\u00310\"",
            "\"\\u00e9\\ud83d\\ude00\"",
            "true",
            "null",
            "\"2024-03-10T15:05:09+01:00\"",
            "[1]",
            "\"\\u12\"");

    static Stream<Arguments> values() {
        return table("""
                1 + 2 * 3 - 4 -> BIGINT 3
                10 - 2 - 3 -> BIGINT 5
                -n % 4 -> BIGINT -3
                1 - -n -> BIGINT 8
                7 / 2 -> DOUBLE 3.5
                n / 0 -> DOUBLE null
                d / -0e0 -> DOUBLE null
                n % 0 -> BIGINT null
                m % 0.00 -> DECIMAL(38, 4) null
                -9223372036854775808 % -1 -> BIGINT 0
                9223372036854775808 -> DECIMAL(19, 0) 9223372036854775808
                1.5e3 -> DOUBLE 1500.0
                .05 -> DECIMAL(2, 2) 0.05
                0.1 + 0.2 -> DECIMAL(38, 1) 0.3
                d + 0.2 -> DOUBLE 0.30000000000000004
                0.3 / m -> DOUBLE 3.0
                m * m -> DECIMAL(38, 8) 0.01000000
                big * 1.5 -> DECIMAL(38, 1) 13835058055282163710.5
                -wide + wide -> DECIMAL(38, 2) 0.00
                wide % 7 -> DECIMAL(38, 2) 0.99
                1000000000000000000000000000000000000 - wide -> DECIMAL(38, 2) 0.01
                -m -> DECIMAL(18, 4) -0.1000
                none + 1 -> BIGINT null
                NULL * m -> DECIMAL(38, 4) null
                NULL -> JSON null
                day = '2024-03-10' -> BOOLEAN true
                'it''s \\n' -> STRING "it's \\\\n"
                "say ""hi""\" -> STRING "say \\"hi\\""
                '0.1' + 0.2 -> DECIMAL(38, 1) 0.3
                jnum * jdigits -> DOUBLE 25.0
                +id -> DOUBLE 9.007199254740992E15
                jnull + 1 -> DOUBLE null
                jlist -> JSON [1]
                high -> BYTES "/w=="
                TIMESTAMP '2024-03-10 01:00+01:00' -> TIMESTAMP "2024-03-10T00:00:00Z"
                """);
    }

    @ParameterizedTest
    @MethodSource
    void values(String expression, String expected) {
        assertThat(evaluate(expression)).isEqualTo(expected);
    }

    static Stream<Arguments> conditions() {
        return table("""
                d > 0.1 OR d < 0.1 OR m > 0.1 OR m < 1e-1 -> false
                d = m AND m == d -> true
                m < 0.10000000000000000000000000000000000001 -> true
                d + 0.2 = 0.30000000000000004 -> true
                9007199254740993 > 9007199254740992e0 -> true
                9007199254740992.5 > 9007199254740992e0 -> true
                big < 9223372036854775807e0 -> true
                n > 6.5 AND n <> 7.5 AND n = 7.00 AND n <= 7e0 -> true
                wide > 0.000001 AND -wide < 0.000001 -> true
                nan = nan AND nan > 1e308 AND nan > wide -> true
                0e0 = -0e0 -> true
                id > 9007199254740992 AND 9007199254740994 > id AND id = 9007199254740993.0 -> true
                id < '95' AND id > 95 -> true
                s > 'é\uFFFD' AND s > 'é' AND s != 'é' -> true
                low < high AND low = low -> true
                ts > day AND ts = jtime AND '2024-03-10 14:05:09.000000001' > ts -> true
                jtext = s AND 'é😀' = jtext AND jtext > jdigits -> true
                jnum = 2.5 AND jnum = '2.5' AND jnum < jdigits AND jdigits = 10 AND jdigits = '10' -> true
                jtrue AND jtrue = yes AND jtrue = jtrue AND FALSE < jtrue -> true
                jnull IS NULL AND jlist IS NOT NULL AND none + 1 IS NULL -> true
                jnull = 1 -> null
                ts = NULL -> null
                none != 1 -> null
                NOT none > 1 -> null
                none > 1 OR yes -> true
                none > 1 AND NOT yes -> false
                none > 1 AND yes -> null
                FALSE OR NULL -> null
                TRUE OR FALSE AND FALSE -> true
                NOT n = 7 OR NOT NOT yes -> true
                none = 1 IS NULL -> true
                s != 'é😀' AND s > 5 -> false
                yes OR big + 1 > 0 -> true
                """);
    }

    @ParameterizedTest
    @MethodSource
    void conditions(String condition, String expected) {
        assertThat(evaluate(condition)).isEqualTo("BOOLEAN " + expected);
        assertThat(run("SELECT * FROM t WHERE " + condition, SCHEMA, VALUES)).hasSize(expected.equals("true") ? 1 : 0);
    }

    static Stream<Arguments> badRows() {
        return table("""
                big + n - 100 -> 'big + n' overflows BIGINT on 9223372036854775807 + 7
                -2 - big -> '-2 - big' overflows BIGINT on -2 - 9223372036854775807
                big * 2 -> 'big * 2' overflows BIGINT on 9223372036854775807 * 2
                -(-big - 1) -> '-(-big - 1)' overflows BIGINT
                wide + 0.01 -> 'wide + 0.01' overflows the 38 digits of a DECIMAL on 999999999999999999999999999999999999.99 + 0.01
                wide * 2 -> 'wide * 2' overflows the 38 digits
                s * 2 -> 's * 2' needs a number, but got 'é😀'
                s = 2 -> 's = 2' needs a number, but got 'é😀'
                jlist + 1 -> needs a number, but got [1]
                s < ts -> 's < ts' needs a time like 2024-03-10T14:05:09Z, but got 'é😀'
                NOT jnum -> 'jnum' needs true or false, but got 2.50
                jlist = jlist -> can't compare [1] with [1]
                jtrue = 'true' -> can't compare true with 'true'
                jbroken = 'x' -> needs well-formed JSON
                """);
    }

    @ParameterizedTest
    @MethodSource
    void badRows(String expression, String message) {
        assertThatThrownBy(() -> evaluate(expression))
                .rootCause()
                .isInstanceOf(BadRowException.class)
                .hasMessageContaining(message);
    }

    @Test
    void comparesTextOfManyDigitsExactly() {
        Schema schema = Schema.builder().string("s").json("j").build();
        assertThat(texts(
                        "SELECT s > 1 a, s = j b FROM t",
                        schema,
                        row("1.00000000000000000000000000000000000000000001", "1"),
                        row("1e400", "10e399"),
                        row(" 1e-400 ", "0")))
                .containsExactly("{'a':true,'b':false}", "{'a':true,'b':true}", "{'a':false,'b':false}");
    }

    @Test
    void decodesEveryJsonEscape() {
        Schema schema = Schema.builder().string("s").json("j").build();
        assertThat(texts(
                        "SELECT s = j a FROM t",
                        schema,
                        row("a\"\\/\b\f\n\r\tü€", "\"a\\\"\\\\\\/\\b\\f\\n\\r\\tü\\u20AC\"")))
                .containsExactly("{'a':true}");
    }

    private static String evaluate(String expression) {
        Row result = run("SELECT " + expression + " FROM t", SCHEMA, VALUES).get(0);
        Field field = result.schema().fields().get(0);
        return field.type() + " " + RowText.value(result, field);
    }

    private static Stream<Arguments> table(String lines) {
        return lines.lines().map(line -> Arguments.of((Object[]) line.split(" -> ")));
    }
}
