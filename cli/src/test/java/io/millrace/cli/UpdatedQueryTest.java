package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.query.Query;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A query is edited while rows flow, and gives what it would if the job were stopped and started at the switch. */
class UpdatedQueryTest {
    private static final Schema IN =
            Schema.builder().timestamp("ts").string("k").int64("id").build();
    private static final String TIME = " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='2s')";
    private static final int CHECKPOINTED = 10;
    private static final int SWITCHED = 40;
    private static final int ROWS = 80;

    @TempDir
    Path root;

    static Stream<Arguments> edits() {
        Stream<Arguments> ofFilters = Stream.of(
                        "SELECT id, count(*) n FROM p # GROUP BY k",
                        "SELECT id, count(*) n FROM p # GROUP BY k HAVING n = 15",
                        "SELECT DISTINCT id - id % 4 b FROM p #",
                        "SELECT id, sum(id * 2) s FROM p # GROUP BY id % 5",
                        "SELECT id, lag(id) OVER (PARTITION BY k ORDER BY ts) l FROM p #",
                        "SELECT id, count(*) OVER (PARTITION BY k RANGE INTERVAL '1' MINUTE PRECEDING) c FROM p #",
                        "SELECT k, sum(id) s FROM p # GROUP BY k, TumblingWindow('30s')",
                        "SELECT sum(n) s FROM (SELECT k, count(*) n FROM p # GROUP BY k)")
                .flatMap(query -> Stream.of(
                        Arguments.of(query.replace("#", "WHERE id % 3 = 0"), query.replace("#", "WHERE id > 1")),
                        Arguments.of(query.replace("#", "WHERE id % 3 = 0"), query.replace("#", "")),
                        Arguments.of(query.replace("#", ""), query.replace("#", "WHERE id % 3 = 0"))));
        String lag = "lag(id) OVER (PARTITION BY k ORDER BY ts) l FROM p";
        String recent = "SELECT * FROM (SELECT id, sum(id) OVER (PARTITION BY k ROWS 2 PRECEDING) s FROM p) WHERE s > ";
        return Stream.concat(
                ofFilters,
                Stream.of(
                        Arguments.of(
                                "SELECT count(*) n FROM p WHERE id > 3 GROUP BY k",
                                "SELECT sum(id + 1) s, count(*) n FROM p WHERE id > 3 GROUP BY k"),
                        Arguments.of("SELECT id, " + lag, "SELECT id, id * 2 twice, " + lag),
                        Arguments.of(
                                "SELECT count(*) n FROM p GROUP BY k HAVING n > 3",
                                "SELECT count(*) n FROM p GROUP BY k HAVING n > 30"),
                        Arguments.of(recent + 20, recent + 150)));
    }

    @ParameterizedTest
    @MethodSource("edits")
    void itStaysLiveAndExact(String before, String after) throws InterruptedException {
        List<String> restarted = new ArrayList<>();
        try (Job job = start(pipeline(before, restarted, () -> {}), "restarted")) {
            publish(job, 0, SWITCHED);
        }
        try (Job job = start(pipeline(after, restarted, () -> {}), "restarted")) {
            publish(job, SWITCHED, ROWS);
            job.finish();
        }

        List<String> updated = new ArrayList<>();
        try (Job job = start(pipeline(before, updated, () -> {}), "updated")) {
            publish(job, 0, CHECKPOINTED);
            job.update(pipeline(
                    after,
                    updated,
                    () -> CompletableFuture.runAsync(() -> publish(job, CHECKPOINTED, SWITCHED))
                            .join()));
            publish(job, SWITCHED, ROWS);
            job.finish();
        }

        assertThat(updated).isNotEmpty().isEqualTo(restarted);
    }

    private Job start(Pipeline pipeline, String journal) {
        return pipeline.start(JobOptions.inline().journal(root.resolve(journal)));
    }

    /** An update opens the sink between its checkpoint and its switch. */
    private static Pipeline pipeline(String query, List<String> results, Runnable onOpen) {
        Pipeline pipeline = Pipeline.named("edited");
        Query.parse(query + TIME).addTo(pipeline, IN).to("out", new Sink() {
            @Override
            public void open(Schema schema) {
                onOpen.run();
            }

            @Override
            public void accept(Row row) {
                results.add(row.toMap().toString());
            }
        });
        return pipeline;
    }

    private static void publish(Job job, int from, int to) {
        Publisher in = job.publisher("p");
        for (long id = from; id < to; id++) {
            in.row()
                    .set(IN.timestampField("ts"), id * 1_000_000_000L)
                    .set(IN.stringField("k"), "key " + id % 2)
                    .set(IN.longField("id"), id);
            in.publish();
        }
    }
}
