package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

    /** The first two rows are dated 2200. A stream has no sample to judge them by, but it has the clock. */
    @Test
    void aWrongClockAtTheStartOfStandardInputMakesNoRowLate() {
        String rows = upTo(300, 1).stream().map(second -> second + ",a\n").collect(Collectors.joining());

        Ran ran = Ran.withInput(
                "ts,k\n7258118400,b\n7258118401,b\n" + rows,
                "run",
                COUNTS.formatted("1m", ""),
                "--output-format",
                "csv");

        assertThat(ran.out()).isEqualTo("n\n" + "60\n".repeat(5) + "2\n");
        assertThat(ran.err()).contains("0 late");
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

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "lag(ts) OVER (PARTITION BY k ORDER BY ts) AS f FROM t | 11994,11995,11996,11997,11998",
                "lag(ts) OVER (PARTITION BY upper(k) ORDER BY ts) AS f FROM t | 11994,11995,11996,11997,11998",
                "max(ts) OVER (ORDER BY ts) AS f FROM t | 11995,11996,11997,11998,11999",
                "min(ts) OVER (PARTITION BY k ORDER BY ts ROWS 1 PRECEDING) AS f FROM t | 11994,11995,11996,11997,11998",
                "count(*) AS f FROM t GROUP BY k, SlidingWindow('5s', '1s') | 5,4,3,2,1"
            })
    void aRowThatWouldLeaveAnswersWrongIsBadAndTheAdviceMendsIt(String select, String lastAnswers) throws IOException {
        List<Long> seconds = upTo(12_000, 1);
        seconds.add(11_996, seconds.remove(11_994));
        Path file = fileOf(seconds);
        String query = "SELECT " + select + " WITH (TIMESTAMP='ts', TIMEUNIT='s'%s)";

        for (int partitions : List.of(1, 3)) {
            Ran refused = Ran.command("run", query.formatted(""), file, "--partitions", partitions);
            assertThat(refused.exit()).isOne();
            assertThat(refused.err()).contains("line 11998", "MAXOUTOFORDERNESS='1h'");
        }
        assertThat(Ran.command("run", query.formatted(", MAXOUTOFORDERNESS='1h'"), file, "--output-format", "csv")
                        .out())
                .endsWith(lastAnswers.replace(',', '\n') + "\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", STATETTL='1d'"})
    void aLongFileMayBeSortedByKeyAndThenByTime(String option) throws IOException {
        String rows = Stream.of("a", "b")
                .flatMap(key -> upTo(11_000, 1).stream().map(second -> second + "," + key + "\n"))
                .collect(Collectors.joining("", "ts,k\n", ""));
        Ran ran = Ran.command(
                "run",
                "SELECT count(*) OVER (PARTITION BY k ORDER BY ts) - ts AS f FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s'"
                        + option + ")",
                Files.writeString(folder.resolve("in.csv"), rows),
                "--output-format",
                "csv");

        assertThat(ran.out()).as(ran.err()).isEqualTo("f\n" + "1\n".repeat(22_000));
    }

    @ParameterizedTest
    @CsvSource({"'', 1", "'', 3", "RANGE INTERVAL '1' HOUR PRECEDING, 1", "RANGE INTERVAL '1' HOUR PRECEDING, 3"})
    void anOrderedFilesRangesHoldLaterRowsOfTheSameTime(String frame, int partitions) throws IOException {
        Path journal = folder.resolve("journal");
        Ran ran = Ran.command(
                "run",
                "SELECT count(*) OVER (PARTITION BY k ORDER BY ts " + frame
                        + ") AS n FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                fileOf(List.of(1L, 1L, 2L, 900L, 900L, 900L)),
                "--partitions",
                partitions,
                "--journal",
                journal,
                "--output-format",
                "csv");

        assertThat(ran.out()).as(ran.err()).isEqualTo("n\n2\n2\n3\n6\n6\n6\n");
        assertThat(Ran.command("replay", journal, "--output-format", "csv").out())
                .isEqualTo(ran.out());
    }

    @Test
    void aTieThatNoRowWaitsForStopsAFileAndEitherAdviceMendsIt() throws IOException {
        Path file = fileOf(List.of(1L, 2L, 2L, 3L));
        String query = "SELECT count(*) OVER (ORDER BY ts %s) AS n, lag(k) OVER (ORDER BY ts) IS NULL AS f FROM t %s";
        Function<String, String> counts = sql ->
                Ran.command("run", sql, file, "--output-format", "csv").out().replaceAll("\\D", "");

        Ran refused = Ran.command("run", query.formatted("", ""), file, "--on-error", "drop");
        assertThat(refused.exit()).isOne();
        assertThat(refused.err())
                .contains("line 4", "WITH (TIMESTAMP=...)", "ROWS UNBOUNDED PRECEDING")
                .doesNotContain("Exception");
        assertThat(counts.apply(query.formatted("ROWS UNBOUNDED PRECEDING", "")))
                .isEqualTo("1234");
        assertThat(counts.apply(query.formatted("", "WITH (TIMESTAMP='ts', TIMEUNIT='s')")))
                .isEqualTo("1334");
    }

    @Test
    void aTiedRowThatFailsAfterItHasCountedStopsTheJobAndEitherAdviceMendsIt() throws IOException {
        Path file = Files.writeString(folder.resolve("in.csv"), "ts,q,x\n1,1,5\n2,10,five\n2,100,6\n3,1000,7\n");
        String query = "SELECT sum(q) OVER (ORDER BY ts) AS s, %s AS n FROM %s WITH (TIMESTAMP='ts', TIMEUNIT='s')";
        String failing = query.formatted("CAST(x AS BIGINT)", "t");
        Function<String, Ran> dropping =
                sql -> Ran.command("run", sql, file, "--on-error", "drop", "--output-format", "csv");

        assertThat(List.of(dropping.apply(failing), Ran.command("run", failing, file)))
                .allSatisfy(refused -> {
                    assertThat(refused.exit()).isOne();
                    assertThat(refused.err())
                            .contains("five", "ties in time", "subquery", "TRY_CAST")
                            .doesNotContain("--on-error", "Exception");
                });
        assertThat(dropping.apply(query.formatted("n", "(SELECT ts, q, CAST(x AS BIGINT) AS n FROM t)"))
                        .out())
                .isEqualTo("s,n\n1,5\n101,6\n1101,7\n");
        assertThat(dropping.apply(query.formatted("TRY_CAST(x AS BIGINT)", "t")).out())
                .isEqualTo("s,n\n1,5\n111,\n111,6\n1111,7\n");

        Files.writeString(file, Files.readString(file).replace("2,100", "3,100").replace("3,1000", "4,1000"));
        assertThat(dropping.apply(failing).out()).isEqualTo("s,n\n1,5\n101,6\n1101,7\n");
    }

    @Test
    void aJobThatATiedRowStoppedCanBeReplayedAndGoesOnOnceItsQueryIsMended() throws IOException {
        Path file = Files.writeString(folder.resolve("in.csv"), "ts,q,x\n1,1,5\n2,10,five\n2,100,6\n3,1000,7\n");
        Path journal = folder.resolve("journal");
        Path out = folder.resolve("out.csv");
        String failing =
                "SELECT sum(q) OVER (ORDER BY ts) AS s, CAST(x AS BIGINT) AS n FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')";

        assertThat(Ran.command("run", failing, file, "--journal", journal, "--output", out)
                        .err())
                .contains("ties in time");
        assertThat(Ran.command("replay", journal).exit()).isZero();
        assertThat(Ran.command("replay", journal, "--query", failing).err()).contains("ties in time");
        Ran mended = Ran.command(
                "run",
                failing.replace("CAST", "TRY_CAST"),
                file,
                "--journal",
                journal,
                "--output",
                out,
                "--recompute-tail");
        assertThat(out).as(mended.err()).hasContent("s,n\n1,5\n111,\n111,6\n1111,7\n");
    }

    @Test
    void tiesShareEveryEntryOfTheOrder() throws IOException {
        Ran ran = Ran.command(
                "run",
                "SELECT count(*) OVER (ORDER BY ts, upper(k)) AS n, count(*) OVER (ORDER BY ts) AS m FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                Files.writeString(folder.resolve("in.csv"), "ts,k\n1,a\n1,A\n1,b\n2,a\n"),
                "--output-format",
                "csv");

        assertThat(ran.out()).as(ran.err()).isEqualTo("n,m\n2,3\n2,3\n3,3\n4,4\n");
    }

    @Test
    void aRowThatTiesWithOneThatWasAnsweredIsBad() throws IOException {
        List<Long> seconds = upTo(12_000, 1);
        seconds.add(11_998L);
        Ran refused = Ran.command(
                "run",
                "SELECT count(*) OVER (ORDER BY ts) FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                fileOf(seconds));

        assertThat(refused.exit()).isOne();
        assertThat(refused.err()).contains("line 12002", "MAXOUTOFORDERNESS='1h'");
    }

    /** Daily rows all jump, and so do the first ones after a night. */
    @ParameterizedTest
    @CsvSource({"86400, 0, 1", "86400, 0, 200", "86400, 0, 298", "1, 57600, 151", "1, 57600, 164"})
    void rowsThatJumpArePutInOrderToo(long step, long night, int swapped) throws IOException {
        List<Long> sorted = upTo(300, step).stream()
                .map(second -> second < 150 ? second : second + night)
                .toList();
        List<Long> seconds = new ArrayList<>(sorted);
        Collections.swap(seconds, swapped, swapped + 1);
        Ran ran = Ran.command(
                "run",
                "SELECT lag(ts, 1, -1) OVER (ORDER BY ts) AS f FROM t WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                fileOf(seconds),
                "--output-format",
                "csv");

        assertThat(ran.out().lines().skip(2).map(Long::valueOf)).as(ran.err()).isEqualTo(sorted.subList(0, 299));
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
