package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Past its first rows a file is read by shorter ways, and enters the job in batches. */
class LongFilesTest {
    @TempDir
    Path folder;

    @Test
    void everyRowBeforeABadOneGivesItsResult() throws IOException {
        Path input = write("in.csv", "n\n" + lines(15_000, i -> i + "") + "x\n1\n");
        Ran ran = Ran.command("run", "SELECT n FROM t", input, "--output-format", "csv");
        assertThat(ran.exit()).isEqualTo(1);
        assertThat(ran.out()).isEqualTo("n\n" + lines(15_000, i -> i + ""));
        assertThat(ran.err()).contains("line 15002");
    }

    @Test
    void twoFilesStayMergedByTime() throws IOException {
        Ran ran = Ran.command(
                "run",
                "SELECT ts FROM a UNION ALL SELECT ts FROM b WITH (TIMESTAMP='ts', TIMEUNIT='s')",
                "--input",
                "a=" + write("a.csv", "ts\n" + lines(8000, i -> 2 * i + "")),
                "--input",
                "b=" + write("b.csv", "ts\n" + lines(8000, i -> 2 * i + 1 + "")),
                "--output-format",
                "csv");
        assertThat(ran.out()).as(ran.err()).isEqualTo("ts\n" + lines(16_000, i -> i + ""));
    }

    @Test
    void oddLinesAreStillReadAndCounted() throws IOException {
        String odd =
                "\n,,\nk,n,s\n a , 2 ,\"b,\"\"c\"\"\"\né,\"3\",\"two\nlines\"\nb,NA,\\N\nc,4\nd,5,e,f\ne,007,g\nf,6,h,\nTotal,7,\n";
        Path input = write("in.csv", "k,n,s\n" + lines(10_000, i -> "z,1,z") + odd);
        Ran ran = Ran.command("run", "SELECT * FROM t WHERE k <> 'z'", input, "--on-error", "drop");
        assertThat(ran.out()).isEqualTo("""
                {"k":"a","n":2,"s":"b,\\"c\\""}
                {"k":"é","n":3,"s":"two\\nlines"}
                {"k":"b","n":null,"s":null}
                {"k":"f","n":6,"s":"h"}
                """);
        assertThat(ran.err()).contains("1 empty row", "1 repeat of the header", "10008 rows in, 4 out, 0 late, 4 bad");
    }

    private Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(i -> line.apply(i) + "\n").collect(Collectors.joining());
    }
}
