package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.journal.PrivateFiles;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.Aggregates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Crashes an update at each entry and after each file that it writes. One run gives all those files. A crash is then the log up to one entry, with the
 * files that can be there by then, and outputs that have got as far as they can have.
 */
class UpdateCrashTest {
    private static final List<String> EVENTS =
            List.of("a@1=1", "a@11=2", "b@12=3", "a@21=4", "a@22=5", "b@31=6", "a@32=7", "c@41=8");

    /** The update's checkpoint follows so many rows, its forcing of the sinks so many, and its switch so many. */
    private static final int CHECKPOINTED = 2;

    private static final int BEFORE_FORCE = 3;
    private static final int BEFORE_SWITCH = 5;
    private static final int SWITCH = BEFORE_SWITCH + 1;

    private static final List<String> UNCHANGED = List.of("a1", "a2", "b3", "a9", "b6", "a7", "c8");

    /** The window from 20 s on is open at the switch. It gives the maximum of 4 and 5. A new filter leaves it their sum, since both came before the switch. */
    private static final List<String> UPDATED = List.of("a1", "a2", "b3", "a5", "b6", "a7", "c8");

    /** Dropped state starts empty at the switch, so that window is gone. */
    private static final List<String> DROPPED = List.of("a1", "a2", "b3", "b6", "a7", "c8");

    /** The windows of two seconds from 20 s on, of which the first would have closed before the switch. */
    private static final List<String> RESIZED = List.of("a1", "a2", "b3", "a4", "a5", "b6", "a7", "c8");

    @TempDir
    Path root;

    private int crashes;

    /** The files that an update has written, in their order. */
    private enum Written {
        ANNOUNCEMENT,
        HALF_OF_BASE,
        BASE,
        VERSION,
        WITHDRAWN,
        ALL
    }

    /** How the new version gets its state. */
    private enum Change {
        FILTER(UpdateOptions.defaults()),
        RESIZE(UpdateOptions.defaults().rebuild()),
        REBUILD(UpdateOptions.defaults().rebuild()),
        DROP(UpdateOptions.defaults().dropStateOf("window"));

        final UpdateOptions consent;

        Change(UpdateOptions consent) {
            this.consent = consent;
        }
    }

    private record Outputs(Ledger file, Vault table, Sink tableSink) {
        Outputs(Ledger file, Vault table) {
            this(file, table, Sink.committingTo(table));
        }

        Outputs copy() {
            return new Outputs(new Ledger(file.lines()), table.copy());
        }

        List<String> results() {
            List<String> ofFile = file.lines().stream()
                    .map(line -> line.replaceAll(".*key=(\\w+).*x=(\\d+).*", "$1$2"))
                    .toList();
            assertThat(IntStream.range(0, ofFile.size())
                            .mapToObj(i -> "" + table.column("key").get(i)
                                    + table.column("x").get(i)))
                    .isEqualTo(ofFile);
            assertThat(table.column("x")).hasSameSizeAs(ofFile);
            assertThat(file.lines().stream().map(line -> Integer.parseInt(line.substring(0, line.indexOf('.')))))
                    .isEqualTo(IntStream.rangeClosed(1, ofFile.size()).boxed().toList());
            return ofFile;
        }
    }

    static Stream<Arguments> trials() {
        return Stream.of(
                Arguments.of(Change.FILTER, Mode.STAGED),
                Arguments.of(Change.RESIZE, Mode.STAGED),
                Arguments.of(Change.REBUILD, Mode.INLINE),
                Arguments.of(Change.DROP, Mode.STAGED));
    }

    /** With no change, the old version. */
    private static Pipeline pipeline(Change change, Outputs outputs, Sink hook) {
        Pipeline pipeline = Pipeline.named("crash").version(String.valueOf(change));
        RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
        RowStream results = in.filter(row -> change != Change.FILTER || row.get(Events.VALUE) > 5)
                .keyBy("key")
                .partitions(change == null ? 2 : 3)
                .window(tumbling(ofSeconds(change == Change.RESIZE ? 2 : 10)))
                .aggregate(
                        (change == null || change == Change.FILTER ? Aggregates.sum("value") : Aggregates.max("value"))
                                .as("x"));
        results.to("file", outputs.file);
        results.to("table", outputs.tableSink);
        in.to("hook", hook);
        return pipeline;
    }

    private static Pipeline pipeline(Change change, Outputs outputs) {
        return pipeline(change, outputs, row -> {});
    }

    /** Each row is a frame of its own, with its number as its position. */
    private static void publish(Job job, long from, int to) {
        Publisher in = job.publisher("in");
        for (int i = (int) from; i < to; i++) {
            Events.fill(in.row(), EVENTS.get(i));
            in.publish(i + 1);
            try {
                job.awaitAccepted();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("trials")
    void aCrashAtAnyPointRecoversToOneVersion(Change change, Mode mode) throws IOException, InterruptedException {
        Path journal = root.resolve("journal");
        Outputs outputs = new Outputs(new Ledger(), new Vault());
        AtomicReference<Outputs> atCheckpoint = new AtomicReference<>();
        AtomicReference<Outputs> atForce = new AtomicReference<>();
        AtomicReference<Outputs> atSwitch = new AtomicReference<>();
        Path announced = root.resolve("announced");
        Path recorded = root.resolve("recorded");
        try (Job job = pipeline(null, outputs).start(mode.options().journal(journal))) {
            publish(job, 0, CHECKPOINTED);
            Sink hook = UpdatedJobs.whenOpened(() -> {
                atCheckpoint.set(outputs.copy());
                Events.inThread(() -> {
                            publish(job, CHECKPOINTED, BEFORE_FORCE);
                            return true;
                        })
                        .join();
                outputs.file.onForce(() -> {
                    outputs.file.onForce(() -> {});
                    atForce.set(outputs.copy());
                    publish(job, BEFORE_FORCE, BEFORE_SWITCH);
                    while (outputs.table.column("x").size() < 3
                            || outputs.file.lines().size() < 3) {
                        Thread.yield();
                    }
                    atSwitch.set(outputs.copy());
                    Disks.image(journal, announced);
                });
            });
            assertThat(job.update(pipeline(change, outputs, hook), change.consent))
                    .isEqualTo(SWITCH);

            Disks.image(journal, recorded);
            publish(job, BEFORE_SWITCH, EVENTS.size());
        }
        assertThat(announced.resolve("versions/000000.version")).exists();
        assertThat(atForce.get().file.lines()).hasSize(1);
        int last = (int) LogSnapshot.of(JournalFolder.open(journal)).end().sequence();

        for (int sequence = CHECKPOINTED; sequence < SWITCH; sequence++) {
            Path crashed = crash(journal, sequence, announced, recorded, Written.ANNOUNCEMENT);
            recover(crashed, mode, null, change, atCheckpoint.get().copy(), sequence, UNCHANGED);
        }
        for (Written written : Written.values()) {
            for (int sequence : new int[] {SWITCH, last}) {
                Path crashed = crash(journal, sequence, announced, recorded, written);
                // Until the base is written, the outputs may lack the old version's last window.
                Outputs least = written.compareTo(Written.BASE) < 0 ? atForce.get() : atSwitch.get();
                recover(
                        crashed,
                        mode,
                        change,
                        null,
                        (sequence == SWITCH ? least : outputs).copy(),
                        sequence == SWITCH ? BEFORE_SWITCH : EVENTS.size(),
                        resultsOf(change));
            }
        }

        assertThatThrownBy(() -> Replay.of(crash(journal, SWITCH + 1, announced, recorded, Written.BASE))
                        .verify(pipeline(null, outputs), pipeline(change, outputs)))
                .hasMessageContaining("start the new version once");
        goBack(
                mode,
                crash(journal, SWITCH, announced, recorded, Written.ANNOUNCEMENT),
                atForce.get().copy());
    }

    private static List<String> resultsOf(Change change) {
        return switch (change) {
            case FILTER -> UNCHANGED;
            case RESIZE -> RESIZED;
            case REBUILD -> UPDATED;
            case DROP -> DROPPED;
        };
    }

    /** The way back from a version that can't start: the old one computes all since the checkpoint again. */
    private static void goBack(Mode mode, Path crashed, Outputs outputs) {
        try (Job job = pipeline(null, outputs)
                .start(mode.options().journal(JournalOptions.in(crashed).rebuild()))) {
            publish(job, BEFORE_SWITCH, EVENTS.size());
            job.finish();
        }
        assertThat(outputs.results()).isEqualTo(UNCHANGED);
    }

    private void recover(
            Path journal, Mode mode, Change own, Change other, Outputs outputs, int rows, List<String> results)
            throws IOException {
        assertThat(UpgradePlan.of(journal, pipeline(own, outputs).graph(), Set.of(), Map.of())
                        .isSame())
                .isTrue();
        assertThat(UpgradePlan.of(journal, pipeline(other, outputs).graph(), Set.of(), Map.of())
                        .isSame())
                .isFalse();
        try (Job job = pipeline(own, outputs).start(mode.options().journal(journal))) {
            assertThat(job.publisher("in").lastPosition()).hasValue(rows);
            publish(job, rows, EVENTS.size());
            job.finish();
        }
        assertThat(outputs.results()).isEqualTo(results);
        assertThat(journal.resolve("versions/000000.version")).doesNotExist();
        assertThat(Replay.of(journal).verify(pipeline(own, outputs), pipeline(other, outputs)))
                .satisfies(result -> {
                    assertThat(result.difference()).isEmpty();
                    assertThat(result.rows() - result.uncheckedRows()).isEqualTo(2L * results.size() + EVENTS.size());
                });
    }

    private Path crash(Path whole, int sequence, Path announced, Path recorded, Written written) throws IOException {
        Path crashed = root.resolve("crash-" + ++crashes);
        Disks.image(written == Written.ALL ? recorded : announced, crashed);
        Files.delete(crashed.resolve("forced"));
        LogPosition end = Disks.placeOf(whole, sequence);
        Path segment = JournalFolder.open(whole).segmentFile(end.segment());
        Disks.cut(
                Files.copy(segment, crashed.resolve(whole.relativize(segment)), StandardCopyOption.REPLACE_EXISTING),
                end.offset());
        Path base = Path.of("checkpoints", String.format(Locale.ROOT, "%018d-000002.checkpoint", SWITCH));
        if (written == Written.HALF_OF_BASE) {
            Disks.cut(Files.copy(recorded.resolve(base), crashed.resolve(base + PrivateFiles.UNFINISHED)), 100);
        } else if (written != Written.ANNOUNCEMENT && written != Written.ALL) {
            Files.copy(recorded.resolve(base), crashed.resolve(base));
            if (written != Written.BASE) {
                Files.copy(recorded.resolve("versions/000002.version"), crashed.resolve("versions/000002.version"));
            }
            if (written == Written.WITHDRAWN) {
                Files.delete(crashed.resolve("versions/000000.version"));
            }
        }
        return crashed;
    }
}
