package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateOutputsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deadLettersLateRowsAndJournalsAreForTheirOwnerAlone(boolean isJournaled) throws IOException {
        Path input = Files.writeString(folder.resolve("in.csv"), "ts,n\n1000,1\n90000,2\n2000,3\n91000\n");
        Path existing = Files.createFile(folder.resolve("late.jsonl"));
        Files.setPosixFilePermissions(existing, PosixFilePermissions.fromString("rw-rw-r--"));
        Path journal = Files.createDirectory(folder.resolve("journal"));
        List<Object> command = new ArrayList<>(List.of(
                "run",
                "SELECT sum(n) AS n FROM t GROUP BY TumblingWindow('5s') WITH (TIMESTAMP='ts', TIMEUNIT='ms', MAXOUTOFORDERNESS='1s')",
                input,
                "--late",
                existing,
                "--dead-letter",
                folder.resolve("bad.jsonl.gz"),
                "--output",
                folder.resolve("out.csv")));
        command.addAll(isJournaled ? List.of("--journal", journal) : List.of());

        assertThat(Ran.command(command.toArray()).err()).contains("1 late, 1 bad");

        assertThat(List.of(modeOf(existing), modeOf(folder.resolve("bad.jsonl.gz"))))
                .containsOnly("rw-------");
        assertThat(modeOf(folder.resolve("out.csv"))).isEqualTo(modeOf(input));
        try (Stream<Path> files = Files.walk(journal)) {
            assertThat(files.skip(1))
                    .allSatisfy(file -> assertThat(modeOf(file)).as("%s", file).endsWith("------"));
        }
    }

    private static String modeOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
