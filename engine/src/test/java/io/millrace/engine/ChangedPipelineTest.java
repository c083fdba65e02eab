package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.operators.CustomAggregate;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Java pipeline is changed and started on its journal. */
class ChangedPipelineTest {
    private final List<String> results = Collections.synchronizedList(new ArrayList<>());

    @TempDir
    Path journal;

    private List<String> run(
            String input, Function<RowStream, RowStream> steps, JournalOptions options, String events) {
        results.clear();
        Pipeline pipeline = Pipeline.named("changing");
        steps.apply(pipeline.input(input, Events.SCHEMA, Events.TIME))
                .to(row -> results.add(row.toMap().toString()));
        try (Job job = pipeline.start(JobOptions.staged().journal(options))) {
            Events.publish(job.publisher(input), events);
        }
        return List.copyOf(results);
    }

    private List<String> run(Function<RowStream, RowStream> steps, String events) {
        return run("in", steps, JournalOptions.in(journal), events);
    }

    private static Function<RowStream, RowStream> counts(String name) {
        return in -> in.keyBy("key").aggregate(Aggregates.count().as("n")).named(name);
    }

    @Test
    void aRenamedStepKeepsItsState() {
        run(counts("old"), "a@1 a@2");
        assertThat(run(counts("new"), "a@3")).containsExactly("{key=a, n=3}");
    }

    @Test
    void aRenamedInputKeepsItsStateAndItsEntriesServeALaterRebuild() {
        run(counts("n"), "a@1 a@2");
        assertThatThrownBy(() -> run("payments", counts("n"), JournalOptions.in(journal), "a@3"))
                .hasMessageContaining("rename(\"in\", \"NEW\")");
        JournalOptions renaming = JournalOptions.in(journal).rename("in", "payments");
        assertThat(run("payments", counts("n"), renaming, "a@3")).containsExactly("{key=a, n=3}");
        assertThat(run("payments", counts("n"), renaming, "a@4")).containsExactly("{key=a, n=4}");
        assertThat(run(
                        "payments",
                        in -> in.keyBy("key").aggregate(Aggregates.sum("value").as("s")),
                        JournalOptions.in(journal).rebuild(),
                        "a@5=10"))
                .containsExactly("{key=a, s=14}");
    }

    @Test
    void namedStepsGoByTheirNamesWhereverTheyStand() {
        BiFunction<RowStream, Long, RowStream> branch =
                (in, value) -> counts("of-" + value).apply(in.filter(row -> row.get(Events.VALUE) == value));
        run(in -> branch.apply(in, 1L).union(branch.apply(in, 2L)), "a@1=1 a@2=1 a@3=2");
        assertThat(run(in -> branch.apply(in, 2L).union(branch.apply(in, 1L)), "a@4=1 a@5=2"))
                .containsExactly("{key=a, n=3}", "{key=a, n=2}");
    }

    @ParameterizedTest
    @CsvSource({"1,1", "3,1", "1,2"})
    void aLookBackCarriesOverAggregateByAggregate(int partitionsBefore, int partitionsAfter) {
        Aggregate sum = Aggregates.sum("value").over(Duration.ofHours(24)).as("s");
        Aggregate distinct =
                Aggregates.countDistinct("value").over(Duration.ofHours(1)).as("d");
        String many = IntStream.rangeClosed(1, 20)
                .mapToObj(i -> "a@" + 10 * i + "=" + i % 4)
                .collect(Collectors.joining(" "));
        run(
                in -> in.keyBy("key")
                        .partitions(partitionsBefore)
                        .lookBack()
                        .aggregate(
                                Aggregates.count().over(Duration.ofMinutes(1)).as("n"), distinct, sum),
                many);

        List<String> rows = run(
                in -> in.keyBy("key")
                        .partitions(partitionsAfter)
                        .lookBack()
                        .aggregate(
                                sum,
                                Aggregates.max("value")
                                        .over(Duration.ofHours(24))
                                        .as("m"),
                                Aggregates.median("value")
                                        .over(Duration.ofHours(1))
                                        .as("mid"),
                                distinct,
                                Aggregates.count().over(Duration.ofMinutes(2)).as("n"),
                                Aggregates.count().overRows(100).as("all")),
                "a@210=1");

        // The values are 1, 2, 3, 0 five times, and the last two minutes begin with the row at 90.
        assertThat(rows).singleElement().asString().endsWith("s=31, m=3, mid=1.0, d=4, n=13, all=21}");
    }

    @Test
    void aUsersAggregateCanComeAndGoBesideOthers() {
        Aggregate own = Aggregates.custom(new Twice()).as("t");
        run(in -> in.keyBy("key").aggregate(own, Aggregates.count().as("n")), "a@1=3");
        assertThat(run(
                        in -> in.keyBy("key")
                                .aggregate(
                                        Aggregates.max("value").as("m"),
                                        own,
                                        Aggregates.count().as("n")),
                        "a@2=1"))
                .containsExactly("{key=a, m=3, t=8, n=2}");
        assertThat(run(in -> in.keyBy("key").aggregate(Aggregates.count().as("n")), "a@3"))
                .containsExactly("{key=a, n=3}");
    }

    @Test
    void aSinkThatIsRenamedInARebuildStillVerifies() {
        BiFunction<String, Aggregate, Pipeline> version = (sink, aggregate) -> {
            Pipeline pipeline = Pipeline.named("changing");
            pipeline.input("in", Events.SCHEMA)
                    .keyBy("key")
                    .aggregate(aggregate.as("x"))
                    .to(sink, row -> {});
            return pipeline;
        };
        Pipeline[] versions = {version.apply("old", Aggregates.count()), version.apply("new", Aggregates.sum("value"))};
        for (Pipeline pipeline : versions) {
            try (Job job = pipeline.start(
                    JobOptions.inline().journal(JournalOptions.in(journal).rebuild()))) {
                Events.publish(job.publisher("in"), "a@1 a@2");
            }
        }
        ReplayResult result = Replay.of(journal).verify(versions);
        assertThat(result.difference()).isEmpty();
        assertThat(result.rows()).isEqualTo(4);
    }

    @Test
    void aShorterSessionGapLosesNoSessionThatTheOldOneHadOpen() {
        Function<Long, Function<RowStream, RowStream>> sessions = gap -> in -> in.keyBy("key")
                .window(Windows.session(Duration.ofSeconds(gap)))
                .aggregate(Aggregates.count().as("n"));
        assertThat(run(sessions.apply(10L), "a@0 a@1 b@8")).isEmpty();
        assertThat(run("in", sessions.apply(5L), JournalOptions.in(journal).rebuild(), "b@9"))
                .singleElement()
                .asString()
                .startsWith("{key=a")
                .endsWith("n=2}");
    }

    private static final class Twice implements CustomAggregate {
        private static final Schema TOTAL = Schema.builder().int64("twice").build();
        private static final LongField FIELD = TOTAL.longField("twice");

        @Override
        public Schema stateSchema() {
            return TOTAL;
        }

        @Override
        public Schema resultSchema() {
            return TOTAL;
        }

        @Override
        public void add(RowWriter state, Row row) {
            state.set(FIELD, state.getOr(FIELD, 0) + 2 * row.get(Events.VALUE));
        }

        @Override
        public void merge(RowWriter state, Row other) {
            state.set(FIELD, state.getOr(FIELD, 0) + other.getOr(FIELD, 0));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(FIELD, state.getOr(FIELD, 0));
        }
    }
}
