package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes a job at every kind of point, restarts it in any mode with any partitions, and holds it to the run that never stopped. */
class CrashSimulationTest {
    private static final int ROWS = 700;

    private enum Crash {
        AFTER_OUTPUT,
        MID_APPEND,
        MID_CHECKPOINT,
        DAMAGED_CHECKPOINT,
        MID_RECOVERY,
        NEW_VERSION
    }

    /** All that survives. */
    private record World(Path journal, Map<String, Ledger> ledgers) {
        Ledger ledger(String name) {
            return ledgers.computeIfAbsent(name, unused -> new Ledger());
        }
    }

    @TempDir
    Path root;

    private Random random;
    private List<Payment> payments;
    private boolean wider;
    private int images;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void everyOperatorLosesNothingAndRepeatsNothing(int seed) throws Exception {
        random = new Random(seed);
        payments = Payment.stream(random, ROWS, 2 + 3 * seed);
        List<Crash> crashes = new ArrayList<>(List.of(Crash.values()));
        crashes.addAll(List.of(Crash.AFTER_OUTPUT, Crash.MID_APPEND));
        Collections.shuffle(crashes, random);
        World world = new World(root.resolve("first"), new ConcurrentHashMap<>());
        for (int i = 0; i < crashes.size(); i++) {
            world = runUntil(crashes.get(i), world, (i + 1) * ROWS / (crashes.size() + 1));
        }
        Job job = start(world);
        EveryOperator.feed(job, payments, ROWS);
        job.finish();

        Map<String, List<String>> expected = EveryOperator.uninterrupted(payments);
        Map<String, List<String>> replayed = new HashMap<>();
        Pipeline[] versions = {
            EveryOperator.of(1, false, name -> new Ledger()), EveryOperator.of(3, true, name -> new Ledger())
        };
        Replay.of(world.journal)
                .run(
                        (sink, row, delivery) -> replayed.computeIfAbsent(sink, unused -> new ArrayList<>())
                                .add(Ledger.spell(row, delivery)),
                        versions);
        for (String sink : expected.keySet()) {
            assertThat(world.ledger(sink).lines())
                    .as("%s after %s", sink, crashes)
                    .isNotEmpty()
                    .containsExactlyElementsOf(expected.get(sink));
            assertThat(replayed.get(sink)).as("%s replayed", sink).containsExactlyElementsOf(expected.get(sink));
        }
        ReplayResult verified = Replay.of(world.journal).verify(versions);
        assertThat(verified.difference()).isEmpty();
        assertThat(verified.uncheckedRows()).isZero();
        assertThat(job.metrics().inputs().stream().mapToLong(InputMetrics::read).sum())
                .isEqualTo(ROWS);
    }

    private Job start(World world) {
        JournalOptions journal = JournalOptions.in(world.journal)
                .durability(random.nextInt(8) == 0 ? Durability.POWER_LOSS : Durability.PROCESS_CRASH);
        return EveryOperator.of(1 + random.nextInt(3), wider, world::ledger)
                .start((random.nextInt(3) == 0
                                ? JobOptions.inline()
                                : JobOptions.staged().ringSlots(256))
                        .journal(journal));
    }

    private World runUntil(Crash crash, World world, int rows) throws Exception {
        World after;
        try (Job job = start(world)) {
            EveryOperator.feed(job, payments, rows - 20 - random.nextInt(30));
            if (crash == Crash.DAMAGED_CHECKPOINT || random.nextBoolean()) {
                job.checkpoint();
            }
            job.awaitAccepted();
            EveryOperator.feed(job, payments, rows);
            job.awaitAccepted();
            if (crash == Crash.NEW_VERSION) {
                wider = true;
                return world;
            }
            after = crash == Crash.MID_CHECKPOINT ? imageAt(world, Ledger::onForce, job::checkpoint) : imageOf(world);
        }
        switch (crash) {
            case MID_APPEND -> tear(after.journal);
            case MID_CHECKPOINT ->
                Files.write(
                        after.journal.resolve("checkpoints/000000000000099999-000001.checkpoint.tmp"), new byte[100]);
            case DAMAGED_CHECKPOINT -> {
                List<Path> checkpoints = Disks.list(after.journal.resolve("checkpoints"));
                Path newest = checkpoints.get(checkpoints.size() - 1);
                Disks.flip(newest, random.nextLong(Files.size(newest)));
            }
            case MID_RECOVERY -> {
                World crashed = after;
                after = imageAt(crashed, Ledger::onRepeat, () -> {
                    start(crashed).close();
                    return 0;
                });
            }
            default -> {}
        }
        return after;
    }

    /** The world as it is when a ledger's hook is first called during some work. */
    private World imageAt(World world, BiConsumer<Ledger, Runnable> hook, Callable<?> work) throws Exception {
        AtomicReference<World> image = new AtomicReference<>();
        hook.accept(world.ledger("running"), () -> image.updateAndGet(taken -> taken != null ? taken : imageOf(world)));
        work.call();
        return Objects.requireNonNull(image.get());
    }

    private World imageOf(World world) {
        World image =
                new World(Disks.image(world.journal, root.resolve("image-" + images++)), new ConcurrentHashMap<>());
        world.ledgers.forEach((name, ledger) -> image.ledgers.put(name, new Ledger(ledger.lines())));
        return image;
    }

    /** Loses some of what was never forced, in the middle of a frame. */
    private void tear(Path journal) throws IOException {
        JournalFolder folder = JournalFolder.open(journal);
        LogSnapshot log = LogSnapshot.of(folder);
        if (log.forcedSequence() < log.end().sequence()) {
            LogPosition torn = Disks.placeOf(
                    journal,
                    log.forcedSequence() + 1 + random.nextLong(log.end().sequence() - log.forcedSequence()));
            if (random.nextBoolean()) {
                Disks.cut(folder.segmentFile(torn.segment()), torn.offset() - 1 - random.nextInt(30));
            } else {
                Disks.flip(folder.segmentFile(torn.segment()), torn.offset() - 1 - random.nextInt(30));
            }
        }
    }
}
