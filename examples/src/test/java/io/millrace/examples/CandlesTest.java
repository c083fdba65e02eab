package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CandlesTest {
    @Test
    void printsTwoCandles() {
        assertThat(Printed.by(Candles::main))
                .containsExactly(
                        "{\"symbol\":\"ACME\",\"window_start\":\"1970-01-01T00:00:00Z\",\"window_end\":\"1970-01-01T00:01:00Z\",\"high\":101.2559,\"volume\":6000}",
                        "{\"symbol\":\"ACME\",\"window_start\":\"1970-01-01T00:01:00Z\",\"window_end\":\"1970-01-01T00:02:00Z\",\"high\":101.2619,\"volume\":6000}");
    }

    @Test
    void isTheCodeThatTheReadmeShows() throws IOException {
        Matcher shown =
                Pattern.compile("```java\n(.+?)```", Pattern.DOTALL).matcher(Files.readString(Path.of("../README.md")));
        assertThat(shown.find()).isTrue();
        assertThat(Files.readString(Path.of("src/main/java/io/millrace/examples/Candles.java")))
                .containsIgnoringWhitespaces(shown.group(1));
    }
}
