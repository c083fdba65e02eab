package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are out of order, and whose query doesn't say so. */
class FileDisorderTest {
    private static final String COUNTS =
            "SELECT count(*) AS n FROM t GROUP BY TumblingWindow('%s') WITH (TIMESTAMP='ts', TIMEUNIT='s'%s)";

    @TempDir
    Path folder;

    private Path fileOf(List<Long> seconds) throws IOException {
        return Files.writeString(
                folder.resolve("in.csv"),
                seconds.stream().map(second -> second + ",a\n").collect(Collectors.joining("", "ts,k\n", "")));
    }

    private static List<Long> upTo(long end, long step) {
        return new ArrayList<>(
                LongStream.range(0, end).map(i -> i * step).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShortFileMayBeInAnyOrder(boolean isShuffled) throws IOException {
        List<Long> hours = upTo(2400, 3600);
        Collections.reverse(hours);
        if (isShuffled) {
            Collections.shuffle(hours, new Random(1));
        }
        Ran ran = Ran.command("run", COUNTS.formatted("1d", ""), fileOf(hours), "--output-format", "csv");

        assertThat(ran.out()).isEqualTo("n\n" + "24\n".repeat(100));
        assertThat(ran.err()).isEqualTo("2400 rows in, 100 out, 0 late, 0 bad\n");
    }

    @Test
    void aRowThatIsLateAllTheSameIsBadAndTheAdviceMendsIt() throws IOException {
        List<Long> seconds = upTo(12_000, 1);
        seconds.add(11_000, seconds.remove(10_500));
        Path file = fileOf(seconds);

        Ran refused = Ran.command("run", COUNTS.formatted("10s", ""), file);
        assertThat(refused.exit()).isNotZero();
        assertThat(refused.err()).contains("line 11002", "1970-01-01T02:55:00Z", "MAXOUTOFORDERNESS='1h'");
        assertThat(Ran.command(
                                "run",
                                COUNTS.formatted("10s", ", MAXOUTOFORDERNESS='1h'"),
                                file,
                                "--output-format",
                                "csv")
                        .out())
                .isEqualTo("n\n" + "10\n".repeat(1200));
        assertThat(Ran.command("run", COUNTS.formatted("10s", ", MAXOUTOFORDERNESS=0"), file)
                        .err())
                .contains("1 late, 0 bad");
    }

    @Test
    void theJournalKeepsWhatTheSampleShowed() throws IOException {
        Path journal = folder.resolve("journal");
        Ran ran = Ran.command(
                "run",
                COUNTS.formatted("10s", ""),
                fileOf(List.of(1L, 2L, 200L, 3L)),
                "--journal",
                journal,
                "--output-format",
                "csv");

        assertThat(ran.out()).isEqualTo("n\n3\n1\n");
        assertThat(Ran.command("replay", journal, "--output-format", "csv").out())
                .isEqualTo(ran.out());
    }
}
