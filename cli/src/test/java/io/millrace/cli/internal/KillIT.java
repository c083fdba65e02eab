package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills real processes with SIGKILL. {@code -Dmillrace.kills} sets how often. */
@Tag("slow")
class KillIT {
    private static final int ROWS = 60_000;
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String JAR = System.getProperty("millrace.jar");
    private static final String QUERY =
            "SELECT card, window_start() AS start, count(*) AS n, sum(amount) AS total, last_value(shop) AS shop FROM t GROUP BY card, TumblingWindow('5s') WITH (TIMESTAMP='ts', TIMEUNIT='ms', MAXOUTOFORDERNESS='1s')";
    private static final List<String> FILES = List.of("out.csv", "late.jsonl.gz", "bad.jsonl");

    @TempDir
    Path folder;

    private final Random random = new Random(7);

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void filesEndUpAsThoseOfARunThatWasNeverKilled() throws Exception {
        Path input = writeInput();
        Path whole = Files.createDirectory(folder.resolve("whole"));
        assertThat(start(input, whole).waitFor()).isZero();
        int wanted = Integer.getInteger("millrace.kills", 4);
        for (int kills = 0, round = 0; kills < wanted; round++) {
            Path killed = Files.createDirectory(folder.resolve("round-" + round));
            for (int left = Math.min(8, wanted - kills); left > 0 && killOnce(input, killed); left--) {
                kills++;
            }
            assertThat(start(input, killed).waitFor())
                    .as(() -> contentOf(killed.resolve("log")))
                    .isZero();
            for (String file : FILES) {
                assertThat(killed.resolve(file)).isNotEmptyFile().hasSameBinaryContentAs(whole.resolve(file));
            }
            assertThat(Ran.command("replay", killed.resolve("journal"), "--verify")
                            .err())
                    .endsWith("rows match the live run\n");
            assertThat(Ran.command("journal", "check", killed.resolve("journal"))
                            .exit())
                    .isZero();
        }
    }

    @Test
    void aSignalStopsCleanlyAndKeepsTheOpenWindowsWhileASecondWriterIsRefused() throws Exception {
        Path input = writeInput();
        Path stopped = Files.createDirectory(folder.resolve("stopped"));
        // Slowly, so that it is still running when the others have been refused.
        Process process = start(input, stopped, "--rate", "1000");
        try {
            awaitSequence(process, stopped, 1000);
            assertThat(Ran.command("run", QUERY, input, "--journal", stopped.resolve("journal"))
                            .err())
                    .contains("is in use by a running job");
            assertThat(Ran.command("replay", stopped.resolve("journal"), "--output", stopped.resolve("out.csv"))
                            .err())
                    .contains("a running job is writing");
        } finally {
            process.destroy();
            process.waitFor();
        }
        assertThat(contentOf(stopped.resolve("log"))).contains("stopped after sequence " + lastSequence(stopped));
        assertThat(JournalFolder.open(stopped.resolve("journal")).checkpoints())
                .last()
                .extracting(JournalFolder.CheckpointName::sequence)
                .isEqualTo(lastSequence(stopped));
        assertThat(start(input, stopped).waitFor()).isZero();
        assertThat(stopped.resolve("out.csv"))
                .hasContent(Ran.command("run", QUERY, input, "--on-error", "drop", "--output-format", "csv")
                        .out());
    }

    @Test
    void aJvmWithoutTheFlagsIsToldThemAll() throws Exception {
        Process process = new ProcessBuilder(
                        JAVA,
                        "-cp",
                        JAR,
                        Main.class.getName(),
                        "run",
                        QUERY,
                        writeInput().toString(),
                        "--journal",
                        folder.resolve("journal").toString())
                .start();
        assertThat(process.errorReader().lines().filter(line -> line.startsWith("millrace: a journal")))
                .singleElement()
                .asString()
                .contains("java.base/java.lang.reflect=", "java.base/sun.nio.ch=", "java.base/jdk.internal.ref=");
        assertThat(process.waitFor()).isEqualTo(1);
    }

    /** Kills a run after some more rows or, one time in three, at any moment of its start. It returns false if the run finished first. */
    private boolean killOnce(Path input, Path run) throws Exception {
        long target = lastSequence(run) + 1 + random.nextInt(ROWS / 6);
        Process process = start(input, run, "--rate", "15000");
        try {
            if (random.nextInt(3) == 0) {
                process.waitFor(500 + random.nextInt(2000), TimeUnit.MILLISECONDS);
            } else {
                awaitSequence(process, run, target);
            }
        } finally {
            process.destroyForcibly();
        }
        assertThat(process.waitFor()).as(() -> contentOf(run.resolve("log"))).isIn(0, 128 + 9);
        return process.exitValue() != 0;
    }

    private static void awaitSequence(Process process, Path run, long sequence) throws Exception {
        boolean ended = false;
        while (!ended && lastSequence(run) < sequence) {
            ended = process.waitFor(7, TimeUnit.MILLISECONDS);
        }
    }

    private static long lastSequence(Path run) throws IOException {
        return JournalFolder.isJournal(run.resolve("journal"))
                ? LogSnapshot.of(JournalFolder.open(run.resolve("journal")))
                        .end()
                        .sequence()
                : 0;
    }

    private Process start(Path input, Path run, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-jar",
                JAR,
                "run",
                QUERY,
                input.toString(),
                "--journal",
                "journal",
                "--output",
                FILES.get(0),
                "--late",
                FILES.get(1),
                "--dead-letter",
                FILES.get(2),
                "--partitions",
                String.valueOf(1 + random.nextInt(3)),
                "--checkpoint-every",
                (20 + random.nextInt(300)) + "ms",
                "--durability",
                random.nextInt(4) == 0 ? "power" : "process"));
        command.addAll(List.of(more));
        return new ProcessBuilder(command)
                .directory(run.toFile())
                .redirectErrorStream(true)
                .redirectOutput(run.resolve("log").toFile())
                .start();
    }

    private Path writeInput() throws IOException {
        StringBuilder text = new StringBuilder("ts,card,amount,shop\n");
        for (int row = 0; row < ROWS; row++) {
            long timeMs = 10_000 + 10L * row - random.nextInt(random.nextInt(8) == 0 ? 8000 : 900);
            text.append(
                            row % 7001 == 7000
                                    ? "broken"
                                    : timeMs + ",card-" + random.nextInt(300) + "," + random.nextInt(10_000) / 100.0
                                            + ",shop-" + random.nextInt(9))
                    .append('\n');
        }
        return Files.writeString(folder.resolve("in.csv"), text);
    }

    private static String contentOf(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
