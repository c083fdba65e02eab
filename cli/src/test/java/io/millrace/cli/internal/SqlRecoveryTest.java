package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalException;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stops a query that has every kind of step, and holds what it gives after the restart against a run that never stopped. */
class SqlRecoveryTest {
    private static final int ROWS = 300;
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").string("k").int64("v").build();

    /** The stored journal holds this very text. */
    private static final String SQL = """
            WITH joined AS (
              SELECT t.ts, t.k || x AS k, t.v + coalesce(d.v, 0) + q.v + n.v AS v, now() IS NULL AS never
              FROM t LEFT JOIN dim d ON t.k = d.k
              ASOF JOIN t q ON t.v % 3 = q.v % 3 AND t.ts >= q.ts
              JOIN t n ON n.k = t.k AND n.ts BETWEEN t.ts - INTERVAL '3' SECOND AND t.ts AND n.v <= t.v,
              unnest([0, t.v % 2]) AS x),
            moves AS (
              SELECT k, lag(k || v, 2) OVER w AS a, had_changed(TRUE, v % 2) OVER w AS b,
                     acc_sum(v) OVER w + sum(v) OVER (w ROWS 3 PRECEDING) + count(*) OVER w AS v
              FROM joined WHERE NOT never WINDOW w AS (PARTITION BY k))
            (SELECT k, concat(deduplicate(v % 5), nth_value(a, 2), last_value(a) FILTER (WHERE b), percentile(v, 0.5)) AS x
             FROM moves GROUP BY k, SlidingWindow('20s', '10s') ORDER BY x DESC LIMIT 3)
            UNION ALL SELECT k, concat(sum(v)) FROM moves GROUP BY k, GLOBAL WINDOW TRIGGER WHEN count(*) = 7
            UNION ALL SELECT * FROM (SELECT DISTINCT k, concat(v % 40) FROM moves LIMIT 150)
            WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='2s')
            """;

    @TempDir
    Path folder;

    private final List<String> results = Collections.synchronizedList(new ArrayList<>());

    @ParameterizedTest
    @CsvSource({"40, 1, 1", "150, 1, 3", "233, 2, 1"})
    void goesOnAsIfItHadNeverStopped(int stop, int partitionsBefore, int partitionsAfter) {
        List<String> whole = whole();
        run(0, stop, partitionsBefore).close();
        run(stop, ROWS, partitionsAfter).finish();

        assertThat(results).hasSizeGreaterThan(200).isEqualTo(whole);
        assertThat(Ran.command("replay", folder.resolve("journal"), "--verify").err())
                .endsWith(whole.size() + " rows match the live run\n");
    }

    /** A journal of format version 1 that was stopped after 150 rows. Never make it anew. */
    @Test
    void aStoredJournalGoesOn() throws IOException {
        List<String> whole = whole();
        Zips.unpack("sql-v1.zip", folder);
        run(150, ROWS, 1).finish();

        assertThat(results)
                .hasSizeBetween(50, whole.size() - 50)
                .isEqualTo(whole.subList(whole.size() - results.size(), whole.size()));
        assertThat(Ran.command("replay", folder.resolve("journal"), "--verify").err())
                .endsWith(whole.size() + " rows match the live run\n");
    }

    private List<String> whole() {
        publish(pipeline(1).start(JobOptions.inline()), 0, ROWS).close();
        List<String> whole = List.copyOf(results);
        results.clear();
        return whole;
    }

    private Job run(int from, int to, int partitions) {
        return publish(pipeline(partitions).start(JobOptions.staged().journal(folder.resolve("journal"))), from, to);
    }

    private Pipeline pipeline(int partitions) {
        Pipeline pipeline = Pipeline.named("every-step");
        Query.parse(SQL)
                .partitions(partitions)
                .addTo(pipeline, Inputs.none().stream("t", EVENT).table("dim", EVENT))
                .to(row -> results.add(row.toString()));
        return pipeline;
    }

    private static Job publish(Job job, int from, int to) {
        Map<Boolean, Publisher> publishers = Map.of(true, job.publisher("dim"), false, job.publisher("t"));
        for (int i = from; i < to; i++) {
            Publisher publisher = publishers.get(i % 25 == 3);
            publisher
                    .row()
                    .set(EVENT.timestampField("ts"), Instant.ofEpochSecond(i - i % 2 * 2))
                    .set(EVENT.stringField("k"), "é" + i * i % 3)
                    .set(EVENT.longField("v"), i * 37 % 101);
            publisher.publish();
        }
        return job;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "v AS x, acc_sum(x) AS s FROM t | -v AS x, acc_sum(x) AS s FROM t",
                "sum(v) OVER w FROM t WINDOW w AS (WHEN k = 'a') | sum(v) OVER w FROM t WINDOW w AS (WHEN k = 'b')",
                "count(*) FROM t GROUP BY hour(ts) | count(*) FROM t GROUP BY hour(ts) WITH (TIMEZONE='Asia/Tokyo')"
            })
    void stateIsNotTakenOverWhereItsTextMeansSomethingElse(String before, String after) {
        start("SELECT " + before).close();
        start("SELECT 1 AS more, " + before).close();
        assertThatThrownBy(() -> start("SELECT " + after)).isInstanceOf(JournalException.class);
    }

    @Test
    void theClockAndChanceAreReplayedAcrossARestartAndALiveTable() {
        String sql = "SELECT now(), rand() FROM t LEFT JOIN dim d ON t.k = d.k AND d.v > 0";
        start(sql).close();
        start(sql).close();
        assertThat(Set.copyOf(results)).hasSize(2);
        assertThat(Ran.command("replay", folder.resolve("journal")).out().lines())
                .hasSize(2);
        assertThat(Ran.command("replay", folder.resolve("journal"), "--verify").err())
                .endsWith("2 rows match the live run\n");
    }

    private Job start(String sql) {
        Pipeline pipeline = Pipeline.named("changing");
        Inputs inputs = Inputs.none().stream("t", EVENT);
        Query.parse(sql)
                .addTo(pipeline, sql.contains("dim") ? inputs.table("dim", EVENT) : inputs)
                .to(row -> results.add(row.toString()));
        Job job = pipeline.start(JobOptions.inline().journal(folder.resolve("journal")));
        Publisher publisher = job.publisher("t");
        publisher.row().set(EVENT.longField("v"), 1);
        publisher.publish();
        return job;
    }

    @Test
    void aBackTestKeepsALiveTablesUpdates() {
        String sql = "SELECT d.v FROM t LEFT JOIN dim d ON d.v < 2";
        try (Job job = start(sql)) {
            for (long value : new long[] {1, 3}) {
                for (String input : List.of("dim", "t")) {
                    Publisher publisher = job.publisher(input);
                    publisher.row().set(EVENT.longField("v"), value);
                    publisher.publish();
                }
            }
        }
        assertThat(Ran.command("replay", folder.resolve("journal"), "--query", sql)
                        .out()
                        .lines())
                .containsExactly("{\"v\":null}", "{\"v\":1}", "{\"v\":null}");
    }
}
