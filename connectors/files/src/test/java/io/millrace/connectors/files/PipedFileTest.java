package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipedFileTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "n/0.10/0.30000000000000004/1e-30/NaN",
                "{\"n\":0.10}/{\"n\":0.20}",
                "foo,bar/x,1/y,bar/foo,bar2/foo,z",
                "foo,bar/x,/y,/z,1",
                "k,n/a,1,x/b,2,y/c,3",
                "k,n/Ada,7.35/Bo,12.2/Cy,19.55",
                "k,n/,-/a,1",
                "Details,Values/name,price/a,1",
                "started/1 {\"a\":1}/2 {\"a\":2}/3 {\"a\":3}"
            })
    void theSameBytesGiveTheSameHoweverTheyArePaced(String lines) {
        byte[] bytes = (lines.replace('/', '\n') + "\n").getBytes(UTF_8);
        InputStream trickle = new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] target, int offset, int room) {
                return super.read(target, offset, Math.min(1, room));
            }

            @Override
            public synchronized int available() {
                return 0;
            }
        };

        assertThat(outcome(trickle)).isEqualTo(outcome(new ByteArrayInputStream(bytes)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0.10|NUMBER(38, 18)",
                "7|NUMBER(38, 18)",
                "1710943509123|NUMBER(38, 6)",
                "0.30000000000000004|DOUBLE"
            })
    void anOpenPipeIsTypedByItsFirstRowAndGivesItAtOnce(String first, String type) throws IOException {
        PipedOutputStream feed = new PipedOutputStream();
        PipedInputStream pipe = new PipedInputStream(feed);
        feed.write(("n\n" + first + "\n0.").getBytes(UTF_8));

        try (Source source = FileSources.openPipe(pipe, "in", ReadOptions.defaults())) {
            assertThat(source.schema()).hasToString("n " + type);
            RowWriter row = source.schema().newRow();
            assertThat(source.next(row.clear())).isTrue();
            feed.write("25\n".getBytes(UTF_8));
            feed.close();
            assertThat(source.next(row.clear())).isTrue();
            assertThat(Reading.spell(row)).isEqualTo("0.25");
            assertThat(source.next(row.clear())).isFalse();
        }
    }

    private static String outcome(InputStream stream) {
        try {
            return Reading.piped(stream).toString();
        } catch (IOException refused) {
            return refused.toString();
        }
    }
}
