package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Journals of format version 1, in which the min and max of text are DOUBLEs. Each has the rows (a, "9.5", "2.50") at 1 s, (b, "10.25", 7) at 2 s
 * and (a, "100", "11") at 13 s.
 */
class StoredExtremesTest {
    private static final String STREAM =
            "CREATE STREAM f (ts BIGINT, k STRING, p STRING, d JSON) WITH (TIMESTAMP='ts', TIMEUNIT='ms', MAXOUTOFORDERNESS='0s'); ";

    @TempDir
    Path folder;

    @BeforeEach
    void unpack() throws IOException {
        Zips.unpack("extremes-v1.zip", folder);
    }

    @Test
    void theCommandGoesOnWithDoublesWhereALaterStepHasStoredThem() {
        Path journal = folder.resolve("lag");
        String rows = """
            {"ts":14000,"k":"b","p":"9","d":{"q":8}}
            {"ts":14000,"k":"a","p":"3","d":{"q":4}}
            {"ts":15000,"k":"a","p":"20","d":{"q":1}}
            """;

        Ran ran = Ran.withInput(
                rows,
                "run",
                STREAM
                        + "SELECT k, max(p) AS high, min(d.q) AS low, lag(max(p)) AS before FROM f GROUP BY k, CountingWindow(2)",
                "--format",
                "jsonl",
                "--output-format",
                "csv",
                "--journal",
                journal);

        assertThat(ran.out().lines()).as(ran.err()).endsWith("b,10.25,7,", "a,20,1,100");
        assertThat(Ran.command("replay", journal, "--verify"))
                .satisfies(replay -> assertThat(replay.exit()).as(replay.err()).isZero());
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "counting", "tumbling", "sliding", "session", "frame"})
    void aQueryInJavaGoesOnFromTheirState(String kind) {
        assertThat(ContinuedQuery.goOn(folder.resolve(kind), "20", "3"))
                .contains("{\"k\":\"a\",\"high\":100,\"low\":2.5}");
    }
}
