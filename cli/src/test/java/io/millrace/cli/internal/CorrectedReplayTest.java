package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two journals of the earlier release, whose answers have been corrected since. Each has a@0=100, a@4=100 and b@2=-200. */
class CorrectedReplayTest {
    private static final String NESTED = "SELECT sum(abs(q)) FROM (SELECT k,sum(v) q FROM f GROUP BY k)";
    private static final String LAG = "SELECT v,lag(v) OVER (PARTITION BY k ORDER BY ts) FROM f"
            + " WITH (TIMESTAMP='ts',TIMEUNIT='ms',MAXOUTOFORDERNESS='10s')";

    @TempDir
    Path folder;

    @BeforeEach
    void unpack() throws IOException {
        Zips.unpack("corrected-v1.zip", folder);
    }

    @Test
    void aReplayOfMiscountedResultsSaysWhoseTheyAreAndItsAdviceWorks() {
        Path journal = folder.resolve("nested");
        assertThat(Ran.command("replay", journal, "--verify").err()).contains("An earlier release computed", "--query");

        Ran rebuilt = Ran.withInput(
                "ts,k,v\n1735725630000,a,5\n", "run", NESTED, "--format", "csv", "--journal", journal, "--rebuild");
        assertThat(rebuilt.exit()).as(rebuilt.err()).isZero();
        assertThat(Ran.command("replay", journal).err()).contains("An earlier release computed", "--query");
        assertThat(Ran.command("replay", journal, "--query", NESTED, "--output-format", "csv")
                        .out()
                        .lines()
                        .skip(1)
                        .map(Double::valueOf))
                .containsExactly(100.0, 200.0, 400.0, 405.0);
    }

    @Test
    void aDifferenceThatShowsOnlyAfterTheUpgradeIsPutDownToItToo() {
        Path journal = folder.resolve("lag");
        Ran wentOn = Ran.withInput(
                "ts,k,v\n1735725630000,a,5\n1735725660000,b,7\n", "run", LAG, "--format", "csv", "--journal", journal);
        assertThat(wentOn.exit()).as(wentOn.err()).isZero();

        assertThat(Ran.command("replay", journal, "--verify").err())
                .contains("An earlier release computed the state", "Verify from sequence 4 on");
        assertThat(Ran.command("replay", journal, "--verify", "--from", 4).exit())
                .isZero();
    }
}
