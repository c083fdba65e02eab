package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The zip is a journal of format 1, stopped while it followed the first 152 rows. The 31st and its retry are dated a year ahead, and that
 * release found all later ones late. Never make it anew.
 */
class StoredJournalSkipTest {
    private static final String MINUTES =
            "SELECT count(*) AS n FROM t GROUP BY TumblingWindow('1m') WITH (TIMESTAMP = 'ts')";
    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final String MINUTE = "{\"n\":60}\n";

    @TempDir
    Path folder;

    private Path journal;
    private Path input;

    @BeforeEach
    void unpack() throws IOException {
        Zips.unpack("wrong-clock-v1.zip", folder);
        journal = folder.resolve("journal");
        String wrong = START.plus(Duration.ofDays(365)) + ",b\n";
        input = Files.writeString(
                folder.resolve("t.csv"), "ts,k\n" + seconds(0, 30) + wrong + wrong + seconds(30, 240));
    }

    @Test
    void theRowsOfAWrongClockAreFoundSkippedAndGoneForGood() {
        assertThat(Ran.command("journal", "dump", journal, "--dated-after", "2025-06-01")
                        .out()
                        .lines()
                        .map(line -> line.substring(0, line.indexOf(','))))
                .containsExactly("{\"sequence\":31", "{\"sequence\":32");

        try (Logged logged = new Logged()) {
            assertThat(run("--skip", "31,32", "--rebuild").out()).isEqualTo(MINUTE.repeat(2));
            assertThat(logged.text()).contains("replay the journal in " + journal + " from sequence 31 until 152");
        }
        assertThat(Ran.command("replay", journal, "--from", 31, "--until", 152).out())
                .isEqualTo(MINUTE.repeat(2));

        for (Object[] flags : new Object[][] {{}, {"--skip", 31}, {"--rebuild"}}) {
            assertThat(run(flags).err()).endsWith("242 rows in, 3 out, 0 late, 2 bad\n");
            assertThat(Ran.command("replay", journal).out()).isEqualTo(MINUTE.repeat(4));
            Ran verified = Ran.command("replay", journal, "--verify");
            assertThat(verified.exit()).as(verified.err()).isZero();
            assertThat(verified.err()).contains("2 rows match the live run");
            assertThat(Ran.command("journal", "check", journal).exit()).isZero();
        }
    }

    @Test
    void aRefusedSkipLeavesNoTrace() {
        assertThat(run("--skip", 31).err()).contains("can't skip sequence 31", "add --rebuild");
        assertThat(run("--skip", "31,999", "--rebuild").err()).contains("the journal ends at 152");
        assertThat(Ran.command("journal", "dump", journal).out()).doesNotContain("skipped");
    }

    private Ran run(Object... flags) {
        return Ran.command(Stream.concat(Stream.of("run", MINUTES, input, "--journal", journal), Stream.of(flags))
                .toArray());
    }

    private static String seconds(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(second -> START.plusSeconds(second) + ",a\n")
                .collect(Collectors.joining());
    }
}
