package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Listing a step's keys, in a job and in its journal. */
class KeyListTest {
    @TempDir
    Path journal;

    private final Pipeline pipeline = Pipeline.named("keys");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(Duration.ofSeconds(60)));
    private final Graph graph = GraphStream.of(in).graph();

    private void sums(int partitions) {
        KeyedStream keys =
                in.filter(row -> 100 / row.get(Events.VALUE) >= 0).keyBy("key").partitions(partitions);
        keys.aggregate(Aggregates.sum("value").as("x")).named("sums").to(row -> {});
        keys.window(Windows.tumbling(Duration.ofSeconds(10)))
                .aggregate(Aggregates.sum("value").as("x"))
                .named("windows")
                .to(row -> {});
    }

    private static String format(KeyState state) {
        return String.join(
                "+",
                state.rows().stream()
                        .map(row -> "" + row.toMap().get("key") + row.toMap().get("x"))
                        .toList());
    }

    private static List<String> format(List<KeyState> states) {
        return states.stream().map(KeyListTest::format).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aRunningJobListsEachKeyOnceUpToTheLimit(Mode mode) {
        sums(1);
        try (RunningJob job = (RunningJob) pipeline.start(mode.options())) {
            Events.publish(job.publisher("in"), "a@1=1 b@2=2 a@11=3 c@12=4");

            assertThat(format(job.readKeys("sums", 9))).containsExactly("a4", "b2", "c4");
            assertThat(format(job.readKeys("sums", 2))).containsExactly("a4", "b2");
            assertThat(job.readKeys("sums", 0)).isEmpty();
            assertThat(format(job.readKeys("windows", 3))).containsExactly("a1+a3", "b2", "c4");
            assertThatThrownBy(() -> job.readKeys("filter", 1)).hasMessageContaining("has no state to read");
            assertThatThrownBy(() -> job.readKeys("sums", -1)).hasMessageContaining("the limit is -1");
        }
    }

    @Test
    void aPartitionedStepIsListedOnlyFromItsJournalWhichStaysUntouched() throws IOException {
        sums(2);
        try (RunningJob job = (RunningJob) pipeline.start(JobOptions.staged().journal(journal))) {
            Events.publish(job.publisher("in"), "a@1=1 b@2=2 a@11=3 c@12=4");
            assertThatThrownBy(() -> job.readKeys("sums", 9)).hasMessageContaining("'sums' is partitioned");
        }
        Map<Path, Integer> before = Disks.contentOf(journal);

        assertThat(format(JournalReader.of(journal).readKeys(graph, "sums", 9)))
                .containsExactlyInAnyOrder("a4", "b2", "c4");
        assertThat(JournalReader.of(journal).readKeys(graph, "sums", 2)).hasSize(2);
        assertThat(format(JournalReader.of(journal).readState(graph, "windows", "a")))
                .isEqualTo("a1+a3");
        assertThat(JournalReader.of(journal).readState(graph, "sums", "z").rows())
                .isEmpty();
        assertThat(Disks.contentOf(journal)).isEqualTo(before);
    }

    @Test
    void aFinishedJobKeepsItsRunningResults() {
        sums(1);
        Job job = pipeline.start(JobOptions.inline().journal(journal));
        Events.publish(job.publisher("in"), "a@1=1 b@2=2 a@11=3");
        job.finish();

        assertThat(format(JournalReader.of(journal).readKeys(graph, "sums", 9))).containsExactly("a4", "b2");
        assertThat(JournalReader.of(journal).readKeys(graph, "windows", 9)).isEmpty();
    }

    @Test
    void afterAFailureTheStateIsThatBeforeTheEntryUntilAStartGetsPastIt(@TempDir Path other)
            throws InterruptedException {
        sums(1);
        Path crashed;
        assertThatThrownBy(() -> {
                    try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
                        Events.publish(job.publisher("in"), "a@1=1");
                        job.checkpoint();
                        Events.publish(job.publisher("in"), "a@2=2 a@3=0");
                    }
                })
                .hasMessageContaining("at sequence 3");
        assertThat(format(JournalReader.of(journal).readKeys(graph, "sums", 9))).containsExactly("a3");

        try (Job job = pipeline.start(
                JobOptions.inline().journal(JournalOptions.in(journal).skip(3)))) {
            job.checkpoint();
            Events.publish(job.publisher("in"), "a@4=4");
            crashed = Disks.image(journal, other.resolve("crashed"));
        }
        assertThat(format(JournalReader.of(crashed).readKeys(graph, "sums", 9))).containsExactly("a7");
    }

    @Test
    void theEntryThatASinkFailedOnIsLeftOut() {
        in.keyBy("key").aggregate(Aggregates.sum("value").as("x")).named("sums").to(row -> {
            if (row.toMap().get("key").equals("b")) {
                throw new IOException("full");
            }
        });
        assertThatThrownBy(() -> {
                    try (Job job = pipeline.start(JobOptions.staged().journal(journal))) {
                        Events.publish(job.publisher("in"), "a@1=1 b@2=2");
                    }
                })
                .hasMessageContaining("full");

        assertThat(format(JournalReader.of(journal).readKeys(graph, "sums", 9))).containsExactly("a1");
    }
}
