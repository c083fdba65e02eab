package io.millrace.cli.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.internal.remote.Called;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeTrades() throws IOException {
        Files.writeString(folder.resolve("trades.csv"), "symbol,size\nA,100\nB,700\nA,900\n");
    }

    /** The script starts on line 1, in the test's folder. */
    private Called shell(String script) {
        return Called.with(Map.of(), false, "cd '" + folder + "'; " + script, "shell");
    }

    @Test
    void withNoVerbTheCommandShowsItsUsageAndRunsNoScript() {
        Called called = Called.with(Map.of(), false, "echo ran");
        assertThat(called.err()).contains("Usage: millrace", "shell");
        assertThat(called.out()).isEmpty();
        assertThat(called.exit()).isEqualTo(2);
    }

    @Test
    void runsPipesAndSqlInOrder() {
        Called called = shell("""
                let big = big.jsonl
                cat trades.csv
                  | grep [.size >= 500]
                  > $big
                SELECT symbol FROM big
                WHERE size > 800
                echo done
                """);
        assertThat(called.out()).isEqualTo("{\"symbol\":\"A\"}\ndone\n");
        assertThat(called.err()).isEqualTo("3 rows in, 2 out, 0 late, 0 bad\n2 rows in, 1 out, 0 late, 0 bad\n");
        assertThat(called.exit()).isZero();
    }

    @Test
    void showsEarlyRows() throws IOException {
        Files.writeString(folder.resolve("t.csv"), "ts\n1\n2\n1742\n3\n");
        Called called = shell("cat t.csv --time .ts --time-unit s > out.csv & wait; ps");
        assertThat(called.out().replaceAll(" +", " ")).contains("late bad early", "finished 4 4 0 0 1 cat");
        assertThat(called.err()).contains("1 row of 't' came early", "t.csv line 4", "0 bad, 1 early");
    }

    @Test
    void looksAround() throws IOException {
        Files.createDirectory(folder.resolve("sub"));
        Called called = shell("ls; file trades.csv --schema 'size BIGINT'; let a = 1; env; cd sub; pwd; exit; pwd");
        assertThat(called.out()).isEqualTo("""
                sub/
                trades.csv
                %1$s/trades.csv: CSV
                field   type
                ------  ------
                symbol  STRING
                size    BIGINT
                a=1
                %1$s/sub
                """.formatted(folder));
        assertThat(called.exit()).isZero();
    }

    @Test
    void aFailureEndsOnlyItsStatementAndShowsInTheExitCode() {
        Called unreadable = shell("cd nowhere; echo on");
        assertThat(unreadable.out()).isEqualTo("on\n");
        assertThat(unreadable.exit()).isEqualTo(1);

        Called wrong = shell("pwdd\nls | head\ncat trades.csv | cut .sise\ngrep x\nkill 7\necho on\necho 'open");
        assertThat(wrong.out()).isEqualTo("on\n");
        assertThat(wrong.err())
                .contains(
                        "did you mean pwd?",
                        "ls gives no rows",
                        "line 3",
                        "name a file or a topic",
                        "no job '7'",
                        "no closing '");
        assertThat(wrong.exit()).isEqualTo(2);
    }

    @Test
    void waitsForTheBackgroundAndCountsItsFailures() throws IOException {
        Called called = shell("cat trades.csv > copy.csv &\ncat trades.csv --schema 'symbol BIGINT' > bad.csv &");
        assertThat(Files.readAllLines(folder.resolve("copy.csv")))
                .containsExactly("symbol,size", "A,100", "B,700", "A,900");
        assertThat(called.err()).contains("[1] finished: 3 rows in, 3 out", "[2] failed");
        assertThat(called.exit()).isEqualTo(1);
    }

    @Test
    void psListsJobsAndKillStopsOne() {
        Called called = shell("cat trades.csv > a.csv & wait; cat trades.csv --follow > b.csv & ps; kill 2; ps");
        assertThat(called.out().replaceAll(" +", " "))
                .contains(" 1 finished 3 3 0 0 0 cat trades.csv > a.csv\n")
                .containsSubsequence(" 2 running ", " 2 stopped ");
        assertThat(called.exit()).isZero();
    }
}
