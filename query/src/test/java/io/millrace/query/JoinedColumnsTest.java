package io.millrace.query;

import static io.millrace.query.Queries.row;
import static io.millrace.query.Queries.second;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A join by time keeps only the columns and the rows that its SELECT needs. Each query here joins its input to itself. */
class JoinedColumnsTest {
    private static final String TIME = " WITH (TIMESTAMP='ts')";
    private static final String AS_OF = " FROM t a ASOF JOIN t b ON a.k = b.k AND a.ts > b.ts";
    private static final String INTERVAL =
            " FROM t a JOIN t b ON a.k = b.k AND b.ts BETWEEN a.ts - INTERVAL '9' SECOND AND a.ts - INTERVAL '1' SECOND";
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("k")
            .int64("v")
            .string("x.y")
            .json("j")
            .string("note")
            .build();
    private static final Object[][] ROWS = {
        row(second(1), "A", 0, "first", "{\"n\":[1,2]}", null), row(second(2), "A", 5, "second", "{\"n\":[3]}", "late")
    };

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT B.V AS r @ | {'r':0}",
                "SELECT b.x.y AS r, a.`x.y` AS l @ | {'r':'first','l':'second'}",
                "SELECT b.j.n[1] AS r @ | {'r':2}",
                "SELECT b.k AS r @ | {'r':'A'}",
                "SELECT 1 AS r @ AND a.v > b.v AND b.x.y = 'first' | {'r':1}",
                "SELECT 1 AS r @ WHERE a.note = 'late' AND b.v = 0 | {'r':1}",
                "SELECT count(*) FILTER (WHERE b.v = 0) AS r @ GROUP BY b.x.y, TumblingWindow('1m') HAVING max(a.v) = 5 | {'r':1}",
                "SELECT e AS r @, unnest(a.j.n) AS e | {'r':3}",
                "SELECT b.* @ | {'ts':'1970-01-01T00:00:01Z','k':'A','v':0,'x.y':'first','j':{'n':[1,2]},'note':null}"
            })
    void aColumnIsKeptHoweverItIsNamed(String sql, String result) {
        for (String join : List.of(AS_OF, INTERVAL)) {
            assertThat(Queries.texts(sql.replace("@", join) + TIME, SCHEMA, ROWS))
                    .containsExactly(result);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {AS_OF, INTERVAL})
    void someColumnsOfAWideRowComeThrough(String join) {
        Schema.Builder wide = Schema.builder().timestamp("ts").string("k");
        IntStream.range(0, 140).forEach(i -> wide.field("c" + i, i % 2 == 0 ? FieldType.STRING : FieldType.BIGINT));
        BiFunction<Integer, Integer, Object> value = (second, i) -> (i + second) % 7 == 0
                ? null
                : i % 2 == 0 ? (Object) "é".repeat((i + second) % 90) : (Object) (long) (i * second);
        Object[][] rows = IntStream.of(1, 2)
                .mapToObj(second -> Stream.concat(
                                Stream.of(second(second), "A"),
                                IntStream.range(0, 140).mapToObj(i -> value.apply(second, i)))
                        .toArray())
                .toArray(Object[][]::new);
        List<Integer> read =
                IntStream.range(0, 140).filter(i -> i % 5 != 1).boxed().toList();
        String items = read.stream()
                .map(i -> "a.c%d AS a%<d, b.c%<d AS b%<d".formatted(i))
                .collect(Collectors.joining(", "));
        assertThat(Queries.run("SELECT " + items + join + TIME, wide.build(), rows))
                .singleElement()
                .satisfies(result -> assertThat(result.toMap().values())
                        .containsExactlyElementsOf(read.stream()
                                .flatMap(i -> Stream.of(value.apply(2, i), value.apply(1, i)))
                                .toList()));
    }

    @ParameterizedTest
    @ValueSource(strings = {AS_OF, INTERVAL})
    void anUnreadColumnTakesNoMemory(String join) {
        assertThat(stateBytes("SELECT a.note, b.note" + join)).isGreaterThan(4_000_000);
        assertThat(stateBytes("SELECT a.v, b.v" + join)).isLessThan(2_000_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {AS_OF, INTERVAL})
    void aDeadLetterShowsNoUnreadColumnAsNull(String join) {
        List<Object> letters = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("test")
                .onBadRow(FailurePolicy.deadLetter(
                        letter -> letters.add(letter.toMap().get("row"))));
        Query.parse("SELECT CAST(a.note AS BIGINT), b.note" + join + " WHERE a.v + b.v > 0" + TIME)
                .addTo(pipeline, SCHEMA)
                .to(result -> {});
        Queries.feed(pipeline, "t", ROWS);
        assertThat(letters)
                .containsExactly(
                        "{\"ts\":\"1970-01-01T00:00:02Z\",\"v\":5,\"note\":\"late\",\"b_v\":0,\"b_note\":null}");
    }

    @Test
    void aRowThatWhereRulesOutTakesNoMemory() {
        assertThat(stateBytes("SELECT a.note, b.note" + INTERVAL + " WHERE a.v < 5 AND b.v >= 195"))
                .isLessThan(2_000_000);
    }

    /** A WHERE that calls a function is never looked into, and this one's call changes nothing. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "JOIN | a.v > 1 AND b.v < 3",
                "JOIN | b.note IS NULL AND (a.v = 0 OR a.note <> '1') AND a.v < b.v",
                "JOIN | a.v > 1 AND CAST(b.note AS BIGINT) > 0",
                "JOIN | CAST(b.note AS BIGINT) > 0 AND a.v > 1",
                "JOIN | b.note > 0 AND a.v > 1",
                "LEFT JOIN | a.v > 1 AND b.v IS NULL",
                "LEFT JOIN | NOT b.v = 2"
            })
    void rulingRowsOutEarlyChangesNoResultAndNoBadOrLateRow(String join, String where) {
        Random random = new Random(where.hashCode());
        Object[][] rows = IntStream.range(0, 150)
                .mapToObj(i -> row(
                        second(i - (random.nextInt(9) == 0 ? 3 : 0)),
                        "k" + random.nextInt(5),
                        random.nextInt(5) == 0 ? null : random.nextInt(4),
                        null,
                        null,
                        Arrays.asList("1", "x", null).get(random.nextInt(3))))
                .toArray(Object[][]::new);
        String sql = "SELECT a.ts, a.v, b.ts AS at" + INTERVAL.replace("JOIN", join) + " WHERE " + where;
        assertThat(outputs(sql, rows))
                .isEqualTo(outputs(sql + " AND abs(1) = 1", rows))
                .anyMatch(text -> text.startsWith("{"));
    }

    private static List<String> outputs(String sql, Object[][] rows) {
        List<String> all = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("test")
                .onBadRow(FailurePolicy.deadLetter(
                        letter -> all.add("bad " + letter.toMap().get("row"))));
        Query.parse(sql + " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='0s')")
                .lateRowsTo(late -> all.add("late " + late))
                .addTo(pipeline, SCHEMA)
                .to(result -> all.add(result.toString()));
        Queries.feed(pipeline, "t", rows);
        return all;
    }

    private static long stateBytes(String sql) {
        Pipeline pipeline = Pipeline.named("test");
        Query.parse(sql + TIME).addTo(pipeline, SCHEMA).to(result -> {});
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            for (int i = 0; i < 200; i++) {
                Queries.fill(publisher.row(), second(1), "k" + i, i, null, null, "n".repeat(20_000));
                publisher.publish();
            }
            return job.metrics().stateBytes();
        }
    }
}
