package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipedFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"n\n0.10\n", "{\"n\":0.10}\n{\"n\":0.20}"})
    void aPipeThatEndsAtOnceHasExactNumbers(String text) throws IOException {
        try (Source source =
                FileSources.openPipe(new ByteArrayInputStream(text.getBytes(UTF_8)), "in", ReadOptions.defaults())) {
            assertThat(source.schema()).hasToString("n NUMBER(38, 9)");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"1|n DOUBLE", "7000|n NUMBER(38, 9)"})
    void anOpenPipeGivesWhatItHasAndThenWhatComes(int rows, String schema) throws IOException {
        PipedOutputStream feed = new PipedOutputStream();
        PipedInputStream pipe = new PipedInputStream(feed, 1 << 16);
        feed.write(("n\n" + "0.10\n".repeat(rows) + "0.").getBytes(UTF_8));
        try (Source source = FileSources.openPipe(pipe, "in", ReadOptions.defaults())) {
            assertThat(source.schema()).hasToString(schema);
            RowWriter row = source.schema().newRow();
            for (int i = 0; i < rows; i++) {
                assertThat(source.next(row.clear())).isTrue();
            }
            feed.write("25\n".getBytes(UTF_8));
            feed.close();
            assertThat(source.next(row.clear())).isTrue();
            assertThat(Reading.spell(row)).isEqualTo("0.25");
            assertThat(source.next(row.clear())).isFalse();
        }
    }
}
