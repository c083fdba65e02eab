package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EventTime;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.engine.Verdict;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that is bad, or that COMMIT declines, is as if it had never come. */
class TransactionTest {
    private static final Schema ORDER = Schema.builder()
            .timestamp("ts")
            .string("acct")
            .string("desk")
            .int64("q")
            .int64("d")
            .build();

    private record Order(long second, String acct, String desk, Long q, long d) {}

    @Test
    void aRefusedOrderDoesNotUseUpItsLimit() {
        assertThat(answers(
                        "SELECT sum(q) OVER (PARTITION BY acct) AS pos, abs(pos) <= 1000 AS ok FROM orders COMMIT WHEN ok",
                        orders(100L, 1000L, 10L)))
                .containsExactly("[100, true]", "[1100, false]", "[110, true]");
    }

    @Test
    void nullDoesNotCommit() {
        assertThat(answers(
                        "SELECT count(*) OVER (PARTITION BY acct) AS n FROM orders COMMIT WHEN q > 0",
                        orders(1L, null, 1L)))
                .containsExactly("[1]", "[2]", "[2]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*) OVER w AS tried, count(*) OVER w AS taken, sum(q) OVER w AS pos FROM orders WINDOW w AS (PARTITION BY acct) COMMIT pos, taken WHEN pos <= 1000",
                "SELECT count(*) AS tried, count(*) AS taken, sum(q) AS pos FROM orders GROUP BY acct COMMIT pos WHEN pos <= 1000 COMMIT taken WHEN q < 500",
                "SELECT count(*) OVER w AS tried, count(*) OVER w AS taken, sum(q) OVER w AS pos FROM orders WINDOW w AS (PARTITION BY acct ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) COMMIT pos, taken WHEN pos <= 1000"
            })
    void onlyTheNamedAggregatesAreGuarded(String sql) {
        assertThat(answers(sql, orders(100L, 1000L, 10L)))
                .containsExactly("[1, 1, 100]", "[2, 2, 1100]", "[3, 2, 110]");
    }

    @Test
    void aRowIsDecidedBeforeItIsFiltered() {
        assertThat(answers(
                        "SELECT sum(q) OVER (PARTITION BY acct) AS pos FROM orders QUALIFY pos > 1000 COMMIT WHEN pos <= 1000",
                        orders(100L, 1000L, 10L, 900L)))
                .containsExactly("FILTERED", "[1100]", "FILTERED", "[1010]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(q) AS pos FROM orders WHERE lag(q) > 0 GROUP BY acct COMMIT pos WHEN pos <= 1000",
                "SELECT sum(q) AS pos FROM (SELECT * FROM orders WHERE lag(q) > 0) GROUP BY acct COMMIT WHEN pos <= 1000"
            })
    void aFunctionInWhereThatIsNotGuardedSeesEveryRow(String sql) {
        assertThat(answers(sql, orders(5L, 100L, 1000L, 10L))).containsExactly("FILTERED", "[100]", "[1100]", "[110]");
    }

    @Test
    void aTopNOverCommittedTotalsLeavesOutNothingThatTheyCount() {
        assertThat(answers(
                        "SELECT pos FROM (SELECT q, sum(q) OVER () AS pos FROM orders COMMIT WHEN pos <= 1000)"
                                + " QUALIFY row_number() OVER (ORDER BY q DESC) = 1",
                        orders(100L, 50L, 2000L, 3000L)))
                .containsExactly("[100]", "FILTERED", "[2150]", "[3150]");
    }

    @Test
    void anAggregateOverResultsCountsOnlyWhatIsCommitted() {
        String sql =
                "SELECT sum(pos) AS total FROM (SELECT acct, sum(q) AS pos FROM orders GROUP BY acct COMMIT WHEN pos <= 1000)";
        List<Order> orders = List.of(
                new Order(1, "a", "x", 100L, 1), new Order(2, "a", "x", 1000L, 1), new Order(3, "b", "x", 5L, 1));

        assertThat(answers(sql, orders)).containsExactly("[100]", "FILTERED", "[105]");
    }

    /** Each is a select list, and what follows FROM. */
    static Stream<String> statefulQueries() {
        return Stream.of(
                "sum(q) OVER (PARTITION BY acct) AS a, avg(q) OVER (PARTITION BY desk) AS b|",
                "count(DISTINCT q) AS a, median(q) AS b, max(desk) AS c, collect(q) AS e, min(q) AS f|GROUP BY acct",
                "sum(q) OVER (PARTITION BY acct ORDER BY ts RANGE INTERVAL '20' SECOND PRECEDING) AS a, max(q) OVER (PARTITION BY acct ORDER BY ts ROWS 3 PRECEDING) AS b|",
                "median(q) OVER (PARTITION BY desk ORDER BY ts RANGE INTERVAL '5' MINUTE PRECEDING) AS a, count(DISTINCT acct) OVER (PARTITION BY desk ORDER BY ts ROWS 40 PRECEDING) AS b|",
                "lag(q) OVER (PARTITION BY acct) AS a, lag(desk, 12) OVER (PARTITION BY acct) AS b, ema(q, 0.5) OVER (PARTITION BY desk) AS c|",
                "lag(q, 2) OVER (PARTITION BY acct ORDER BY ts) AS a, row_number() OVER (PARTITION BY desk ORDER BY ts) AS b|");
    }

    @ParameterizedTest
    @MethodSource("statefulQueries")
    void aRowThatIsNotKeptLeavesNoTrace(String parts) {
        String list = parts.substring(0, parts.indexOf('|'));
        String rest = " FROM orders " + parts.substring(parts.indexOf('|') + 1);
        SplittableRandom random = new SplittableRandom(parts.hashCode());
        List<Order> all = LongStream.range(0, 1200)
                .mapToObj(second -> new Order(
                        second,
                        "acct " + random.nextInt(12),
                        "desk " + random.nextInt(3),
                        random.nextLong(50),
                        random.nextInt(4)))
                .toList();
        List<String> wanted = answers(
                "SELECT " + list + ", 9223372036854775807 - d + 1 AS large" + rest,
                all.stream().filter(order -> order.d > 0).toList());
        List<String> bad = answers("SELECT " + list + ", 9223372036854775807 - d + 1 AS large" + rest, all);
        List<String> declined = answers(
                "SELECT " + list + ", 9223372036854775807 - nullif(d, 0) + 1 AS large" + rest + " COMMIT WHEN d > 0",
                all);

        assertThat(wanted).hasSizeGreaterThan(800).doesNotContain("BAD");
        assertThat(bad)
                .contains("BAD")
                .filteredOn(answer -> !answer.equals("BAD"))
                .isEqualTo(wanted);
        assertThat(declined)
                .hasSameSizeAs(all)
                .filteredOn(answer -> !answer.endsWith(", null]"))
                .isEqualTo(wanted);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aDroppedRowLeavesNoTraceInAStagedJob(int partitions) {
        Pipeline pipeline = Pipeline.named("staged").onBadRow(FailurePolicy.drop());
        List<Object> positions = new ArrayList<>();
        Query.parse("SELECT sum(q) OVER (PARTITION BY acct) AS pos, 9223372036854775807 - d + 1 AS large FROM orders")
                .partitions(partitions)
                .addTo(pipeline, ORDER)
                .to(row -> positions.add(row.toMap().get("pos")));
        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher publisher = job.publisher("orders");
            for (long d : new long[] {1, 0, 1}) {
                fill(publisher, new Order(0, "a", "x", 100L, d));
                publisher.publish();
            }
        }

        assertThat(positions).containsExactly(100L, 200L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT sum(q) AS pos FROM orders GROUP BY TumblingWindow('1m') COMMIT WHEN pos > 0 | a window answers later",
                "SELECT sum(q) AS pos FROM orders WHERE lag(q) > 0 GROUP BY acct COMMIT WHEN pos > 0 | leaves rows out",
                "SELECT lag(q) AS l FROM orders GROUP BY lag(q) COMMIT WHEN l > 0 | leaves rows out",
                "SELECT sum(q) OVER () AS pos FROM orders QUALIFY row_number() OVER (ORDER BY q DESC) = 1 COMMIT WHEN pos > 0 | leaves rows out",
                "SELECT q FROM orders COMMIT WHEN q > 0 | nothing to guard",
                "SELECT sum(q) AS pos FROM orders COMMIT pso WHEN pos > 0 | none is 'pso'",
                "SELECT sum(q) AS pos, pos + 1 AS more FROM orders COMMIT more WHEN pos > 0 | of its own to guard",
                "SELECT sum(q) AS pos FROM orders COMMIT pos WHEN sum(q) < 5 | for that value write pos",
                "SELECT sum(q) OVER (PARTITION BY acct) AS a, sum(q) OVER (PARTITION BY desk) AS b FROM orders COMMIT WHEN a < b | would cross partitions"
            })
    void whatCannotBeDecidedIsRefusedByName(String sql, String message) {
        assertThatThrownBy(() -> Query.parse(sql).partitions(2).addTo(Pipeline.named("refused"), ORDER))
                .hasMessageContaining(message);
    }

    private static List<Order> orders(Long... quantities) {
        return IntStream.range(0, quantities.length)
                .mapToObj(i -> new Order(i, "a", "x", quantities[i], 1))
                .toList();
    }

    private static List<String> answers(String sql, List<Order> orders) {
        Pipeline pipeline = Pipeline.named("checked");
        RowStream results = Query.parse(sql).applyTo(pipeline.input("orders", ORDER, EventTime.of("ts")));
        results.reply();
        RowWriter answer = results.schema().newRow();
        List<String> answers = new ArrayList<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("orders");
            for (Order order : orders) {
                fill(publisher, order);
                Verdict verdict = publisher.check(answer);
                answers.add(
                        verdict == Verdict.ANSWERED ? answer.toMap().values().toString() : verdict.name());
            }
        }
        return answers;
    }

    private static void fill(Publisher publisher, Order order) {
        publisher
                .row()
                .set(ORDER.timestampField("ts"), Instant.ofEpochSecond(order.second))
                .set(ORDER.stringField("acct"), order.acct)
                .set(ORDER.stringField("desk"), order.desk)
                .set(ORDER.longField("d"), order.d)
                .setValue(ORDER.field("q"), order.q);
    }
}
