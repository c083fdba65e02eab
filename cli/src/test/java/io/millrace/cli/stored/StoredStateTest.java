package io.millrace.cli.stored;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Replay;
import io.millrace.engine.ReplayResult;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens journals of format version 1 that hold every stateful step, aggregate and kind of key. Commit 9b0fe4f wrote them: never make
 * them anew. Beside each lies what that build gave, in {@code expected.properties}:
 *
 * <pre>
 * checkpoint   the sequence of the last checkpoint
 * before.SINK  the rows that the sink had by then
 * rows.SINK    a digest of all its rows, once the job had been fed to the end
 * state.STEP   a digest of what the step showed of its keys at the journal's end
 * </pre>
 */
class StoredStateTest {
    private static final Map<Fixture, Map<String, List<String>>> ROWS = new HashMap<>();

    private final Properties expected = new Properties();

    @TempDir
    Path folder;

    static List<Fixture> fixtures() {
        return Fixture.all();
    }

    static Stream<Arguments> restarts() {
        return Fixture.all().stream()
                .flatMap(fixture -> Stream.of(
                        arguments(fixture, fixture.partitions()), arguments(fixture, fixture.partitions() % 2 + 1)));
    }

    /** A job that passed the checkpoint over would give its sinks the earlier rows again. */
    @ParameterizedTest(name = "{0} with {1}")
    @MethodSource("restarts")
    void goesOnFromItsCheckpoint(Fixture fixture, int partitions) throws Exception {
        Path journal = unpack(fixture);
        List<Fixture.Held> saved = fixture.savedState(journal);
        StoredRows feed = fixture.feed();
        Map<String, List<String>> sinks = new TreeMap<>();
        JournalOptions options = JournalOptions.in(journal);
        try (Job job = fixture.pipeline(partitions, sinks)
                .start(fixture.options(partitions).journal(fixture.isEdited() ? options.recomputeTail() : options))) {
            for (Fixture.Held held : saved) {
                assertThat(Fixture.spell(job.readState(held.step(), held.key().toArray())))
                        .as("%s for %s", held.step(), held.key())
                        .isEqualTo(held.state());
            }
            feed.publish(job, feed.stored(), feed.events().size());
            job.finish();
        }

        assertRows(sinks, afterCheckpoint(rowsOf(fixture)));
        ReplayResult verified = Replay.of(journal).from(checkpoint() + 1).verify(fixture.pipeline());
        assertThat(verified.difference()).isEmpty();
        assertThat(verified.uncheckedRows()).isZero();
        assertThat(verified.rows())
                .isEqualTo(sinks.values().stream().mapToLong(List::size).sum());
    }

    /** With no key, the last row's running sum is that of all rows, in whatever order they were answered. */
    @Test
    void aQueryWhoseAnswersAreCorrectedKeepsItsState() throws Exception {
        Fixture fixture = new Fixture(Fixture.Kind.QUERIES, Key.NONE, 1, true);
        JournalOptions options = JournalOptions.in(unpack(fixture));
        StoredRows feed = fixture.feed();
        Map<String, List<String>> sinks = new TreeMap<>();
        assertThatThrownBy(() -> fixture.correctedPipeline(sinks)
                        .start(JobOptions.inline().journal(options)))
                .hasMessageContainingAll("'frames'", "An earlier release computed", "recomputeTail");

        try (Job job =
                fixture.correctedPipeline(sinks).start(JobOptions.inline().journal(options.recomputeTail()))) {
            feed.publish(job, feed.stored(), feed.events().size());
            job.finish();
        }

        Map<String, List<String>> released = afterCheckpoint(rowsOf(fixture));
        assertThat(sinks.get("frames")).hasSameSizeAs(released.get("frames"));
        assertThat(lastSum(sinks.get("frames"))).isEqualTo(lastSum(released.get("frames")));
    }

    private static String lastSum(List<String> frames) {
        return frames.get(frames.size() - 1).replaceFirst(".*\\{a=([^,]+),.*", "$1");
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void showsTheStateThatItSaved(Fixture fixture) throws Exception {
        Path journal = unpack(fixture);
        assertThat(Fixture.digests(Fixture.linesOf(fixture.unlabelledState(journal))))
                .isEqualTo(section("state."));
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void replaysAndVerifies(Fixture fixture) throws Exception {
        Path journal = unpack(fixture);
        assertThat(LogSnapshot.of(JournalFolder.open(journal)).firstSequence() > 1)
                .isEqualTo(fixture.isTrimmed());
        ReplayResult verified = Replay.of(journal).verify(fixture.pipeline());
        assertThat(verified.difference()).isEmpty();
        assertThat(verified.rows() - verified.uncheckedRows()).isGreaterThan(100);

        Map<String, List<String>> replayed = new TreeMap<>();
        Replay.of(journal)
                .from(checkpoint() + 1)
                .run(
                        (sink, row, delivery) -> replayed.computeIfAbsent(sink, unused -> new ArrayList<>())
                                .add(Fixture.spell(row, delivery)),
                        fixture.pipeline());
        Map<String, List<String>> rest = afterCheckpoint(rowsOf(fixture));
        assertThat(replayed).isNotEmpty();
        replayed.forEach((sink, rows) -> assertThat(rows)
                .as(sink)
                .containsExactlyElementsOf(rest.get(sink).subList(0, rows.size())));
    }

    private static void assertRows(Map<String, List<String>> actual, Map<String, List<String>> wanted) {
        assertThat(actual.keySet()).isEqualTo(wanted.keySet());
        wanted.forEach((sink, rows) -> {
            for (int i = 0; i < Math.min(rows.size(), actual.get(sink).size()); i++) {
                assertThat(actual.get(sink).get(i)).as(sink).isEqualTo(rows.get(i));
            }
            assertThat(actual.get(sink)).as(sink).hasSameSizeAs(rows);
        });
    }

    /** The release's rows. Only their digests are stored, so they are computed again, and a failure can then name a row. */
    private Map<String, List<String>> rowsOf(Fixture fixture) throws Exception {
        Map<String, List<String>> rows = ROWS.computeIfAbsent(fixture, Fixture::uninterrupted);
        assertThat(Fixture.digests(rows)).as("a run with no journal").isEqualTo(section("rows."));
        return rows;
    }

    private Map<String, List<String>> afterCheckpoint(Map<String, List<String>> rows) {
        Map<String, List<String>> after = new TreeMap<>();
        section("before.")
                .forEach((sink, before) -> after.put(
                        sink,
                        rows.get(sink)
                                .subList(
                                        Integer.parseInt(before), rows.get(sink).size())));
        return after;
    }

    private long checkpoint() {
        return Long.parseLong(expected.getProperty("checkpoint"));
    }

    private Map<String, String> section(String prefix) {
        Map<String, String> values = new TreeMap<>();
        expected.stringPropertyNames().stream()
                .filter(name -> name.startsWith(prefix))
                .forEach(name -> values.put(name.substring(prefix.length()), expected.getProperty(name)));
        return values;
    }

    /** Returns the journal's folder. */
    private Path unpack(Fixture fixture) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream(fixture + "-v1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
        try (Reader in = Files.newBufferedReader(folder.resolve("expected.properties"))) {
            expected.load(in);
        }
        return folder.resolve("journal");
    }
}
