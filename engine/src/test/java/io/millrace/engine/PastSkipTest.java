package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregates;
import io.millrace.row.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Skipping rows that a job has long passed. Each row's value is its sequence, so a running sum shows which ones count. */
class PastSkipTest {
    private static final int STARTS = 8;

    @TempDir
    Path root;

    private final List<Long> given = new ArrayList<>();

    /** Each start may change the version, skip any earlier row, and end in a crash. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void everyLaterStartReplayAndVerificationAgrees(int seed) throws InterruptedException {
        Random random = new Random(seed);
        Set<Long> skipped = new HashSet<>();
        Path journal = root.resolve("journal");
        long last = 0;
        int version = 0;
        for (int start = 0; start < STARTS; start++) {
            JournalOptions options = JournalOptions.in(journal);
            if (random.nextInt(3) == 0) {
                version++;
                options = options.recomputeTail();
            }
            if (start > 1 && random.nextBoolean()) {
                long skip = 1 + random.nextLong(last);
                skipped.add(skip);
                options = options.skip(skip).rebuild();
            }
            boolean crashes = random.nextInt(3) == 0;
            JobOptions mode = crashes || random.nextBoolean() ? JobOptions.inline() : JobOptions.staged();
            try (Job job = sums(version).start(mode.journal(options))) {
                Events.publish(job.publisher("in"), "a@1=" + ++last);
                job.checkpoint();
                Events.publish(job.publisher("in"), "a@1=" + ++last + " a@1=" + ++last);
                journal = crashes ? Disks.image(journal, root.resolve("crashed-" + start)) : journal;
            }
            List<Long> expected = sumsUpTo(last, skipped);
            assertThat(given).endsWith(expected.get(expected.size() - 1));

            Pipeline[] versions =
                    IntStream.rangeClosed(0, version).mapToObj(this::sums).toArray(Pipeline[]::new);
            List<Long> replayed = new ArrayList<>();
            Replay.of(journal).run((sink, row, delivery) -> replayed.add(sumOf(row)), versions);
            assertThat(replayed).isEqualTo(expected);
            assertThat(Replay.of(journal).verify(versions).difference()).isEmpty();
        }
        assertThat(skipped).isNotEmpty();
    }

    @Test
    void rowsThatNoSinkGotCountAsUnchecked() {
        JournalOptions journal = JournalOptions.in(root);
        run(0, journal, "a@1=1 a@1=2 a@1=3");
        run(1, journal, "a@1=4");
        run(1, journal.skip(3).rebuild(), "a@1=5");
        assertThat(given).containsExactly(1L, 3L, 6L, 10L, 12L);
        ReplayResult verified = Replay.of(root).verify(sums(0), sums(1));
        assertThat(verified.rows()).isEqualTo(4);
        assertThat(verified.uncheckedRows()).as("only 1 + 2 + 4").isEqualTo(1);
    }

    @Test
    void itNeedsARowAndTheWholeJournal() {
        JournalOptions journal = JournalOptions.in(root.resolve("whole"));
        try (Job job = sums(0).start(JobOptions.inline().journal(journal))) {
            Events.publish(job.publisher("in"), "a@1=1");
            job.finish();
        }
        assertThatThrownBy(() -> run(0, journal.skip(2).rebuild(), "a@1=1")).hasMessageContaining("it is no row");

        JournalOptions forgetful =
                JournalOptions.in(root.resolve("cut")).keepCheckpoints(1).retainFor(Duration.ofNanos(1));
        IntStream.range(0, 3).forEach(unused -> run(0, forgetful, "a@1=1"));
        assertThatThrownBy(() -> run(0, forgetful.skip(3).rebuild(), "a@1=1"))
                .hasMessageContaining("a rebuild needs every entry");
    }

    private Pipeline sums(int version) {
        Pipeline pipeline = Pipeline.named("sums").version("v" + version);
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .aggregate(Aggregates.sum("value").as("sum"))
                .to(row -> given.add(sumOf(row)));
        return pipeline;
    }

    private void run(int version, JournalOptions journal, String events) {
        try (Job job = sums(version).start(JobOptions.inline().journal(journal))) {
            Events.publish(job.publisher("in"), events);
        }
    }

    private static long sumOf(Row row) {
        return row.get(row.schema().longField("sum"));
    }

    private static List<Long> sumsUpTo(long last, Set<Long> skipped) {
        return LongStream.rangeClosed(1, last)
                .filter(row -> !skipped.contains(row))
                .mapToObj(row -> LongStream.rangeClosed(1, row)
                        .filter(earlier -> !skipped.contains(earlier))
                        .sum())
                .toList();
    }
}
