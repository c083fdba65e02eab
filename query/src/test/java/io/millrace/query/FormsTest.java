package io.millrace.query;

import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.JobFailedException;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case is an expression and, after =>, its value as JSON with single quotes. */
class FormsTest {
    private static final Schema SCHEMA = Schema.builder()
            .int64("n")
            .float64("d")
            .decimal("m", 2)
            .string("s")
            .string("digits")
            .timestamp("ts")
            .json("j")
            .int64("none")
            .json("a.b")
            .string("cell")
            .build();
    private static final String JSON =
            "{ \"a\": {\"b\": [10, {\"c\": \"é\"}, null]}, \"x y\": 1, \"T\": 2, \"\\u00e9\": \"},\\\"]\", \"i\": 1 }";
    private static final Object[] ROW = row(
            7,
            2.5,
            new BigDecimal("-1.25"),
            "né😀",
            "10",
            Instant.parse("2024-03-10T14:05:09Z"),
            JSON,
            null,
            "5",
            "{\"k\": [1]}");

    static Stream<String> cases() {
        return """
            j.a.b[0] => 10
            j.a.b[1].c => 'é'
            j['a']["b"][-2]['c'] || '!' => 'é!'
            j.a.b[j.i - 1] + j['x y'] => 11
            j.a.b[j.i].c => 'é'
            j.a.b[2] IS NULL AND j.a.b[3] IS NULL AND j.a.b[-4] IS NULL AND j.t IS NULL AND j.no.such IS NULL AND j[0] IS NULL => true
            t.j.T => 2
            j.é => '},\\']'
            j->'a'->'b'->>-3 => '10'
            a.b => 5
            cell.k[0] => 1
            s.k => null
            [n, s, NULL, [m], ts, d > 1] => [7,'né😀',null,[-1.25],'2024-03-10T14:05:09Z',true]
            CASE WHEN n > 9 THEN 1 WHEN none > 0 THEN 2 WHEN n > 5 THEN NULL ELSE 4 END => null
            CASE n WHEN 6 THEN 0.5 WHEN 7 THEN 1 END => 1.0
            CASE WHEN n = 7 THEN CASE s WHEN 'x' THEN 'a' ELSE 'b' END ELSE CAST(s AS INT) END => 'b'
            CASE WHEN n < 0 THEN ts ELSE '2024-01-01' END => '2024-01-01T00:00:00Z'
            n IN (1, 7.0) AND d IN (2.5) AND m IN (-1.250, 3) AND digits IN (10) AND n IN ('7') AND s IN ('a', 'né😀') AND n in [d, 7e0] => true
            ts IN ('2024-03-10 14:05:09') AND j.T IN (2) AND j.a.b[1].c IN ('é') AND 10 IN j.a.b => true
            n IN (1, NULL) => null
            n NOT IN (1, 2) AND NOT digits IN ('10.0') AND n NOT IN [] => true
            j.T IN ('2.0') AND j.T IN ('a', '2') AND j.T NOT IN ('20') AND d IN (25e-1) AND n NOT IN (7.5e0) => true
            none IN (1) => null
            n BETWEEN 7 AND 7 AND d NOT BETWEEN 3 AND 4 AND NOT n BETWEEN 8 AND none => true
            s LIKE 'n__' AND s NOT LIKE 'N%' AND s ILIKE 'NÉ%' AND s contains 'é' AND s matches '^n.' AND '%' LIKE '!%' ESCAPE '!' => true
            none IS NOT DISTINCT FROM NULL AND n IS DISTINCT FROM none AND (none > 1) IS NOT TRUE AND (n < 1) IS FALSE => true
            s || n || m || d || TRUE || ts => 'né😀7-1.252.5true2024-03-10T14:05:09Z'
            s || none => null
            s + ' ' + digits => 'né😀 10'
            digits + digits => 20
            s + digits => 'né😀10'
            digits + 1 => 11.0
            ts + INTERVAL '1' HOUR - INTERVAL '1 minute 30 seconds' => '2024-03-10T15:03:39Z'
            INTERVAL 2 DAYS + ts => '2024-03-12T14:05:09Z'
            ts - '2024-03-10 14:05:08' => 1000000000
            CAST(m AS INT) => -1
            CAST(m AS DECIMAL(3, 1)) => -1.3
            CAST(d / 100 AS DECIMAL(3, 2)) => 0.03
            CAST('9007199254740993' || '' AS BIGINT) => 9007199254740993
            cast(digits, 'float64') => 10.0
            -d::INT::VARCHAR(5) => -2.0
            CAST(ts AS BIGINT) => 1710079509000000000
            CAST(ts AS DATE) => '2024-03-10T00:00:00Z'
            CAST('Yes' AS BOOL) AND CAST(m AS BOOLEAN) AND CAST(TRUE AS INT) = 1 => true
            CAST('{"a": [1]}' AS JSON) => {'a':[1]}
            TRY_CAST(s AS DOUBLE) IS NULL AND try_cast('x', 'int') IS NULL AND TRY_CAST(n * 10 AS DECIMAL(1, 0)) IS NULL AND TRY_CAST(s AS DATE) IS NULL => true
            EXTRACT(HOUR FROM ts) => 14
            SUBSTRING(s FROM 2 FOR 1) => 'é'
            """.lines();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void gives(String line) {
        String[] parts = line.split(" => ");
        assertThat(texts("SELECT " + parts[0] + " AS v FROM t", SCHEMA, ROW))
                .as(line)
                .containsExactly("{'v':" + parts[1] + "}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "CAST(s AS INT) | needs a number, but got 'né😀'",
                "CAST(n * 1e18 * 2 AS BIGINT) | a whole number that a BIGINT holds",
                "j.a.b[d] | but got 2.5",
                "CAST(s AS JSON) | well-formed JSON",
                "unnest(j.T) | needs an array, but got 2",
                "ts + INTERVAL '36500' DAY + INTERVAL '36500' DAY + INTERVAL '36500' DAY | stays in the years"
            })
    void failsItsRow(String expression, String message) {
        assertThatThrownBy(() -> texts("SELECT " + expression + " FROM t", SCHEMA, ROW))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining(message);
    }

    @Test
    void namesColumnsWithoutTheirQualifiers() {
        assertThat(texts("SELECT t.n, t.j.T, j.a.b[0], a.b FROM t", SCHEMA, ROW))
                .containsExactly("{'n':7,'j.T':2,'j.a.b[0]':10,'a.b':5}");
    }

    @Test
    void aJsonFieldBeatsTheInputsNameButNotItsAlias() {
        Schema schema = Schema.builder().json("data").int64("p").build();
        assertThat(texts("SELECT data.p v FROM data", schema, row("{\"p\":1}", 2)))
                .containsExactly("{'v':1}");
        assertThat(texts("SELECT data.p v FROM t data", schema, row("{\"p\":1}", 2)))
                .containsExactly("{'v':2}");
    }
}
