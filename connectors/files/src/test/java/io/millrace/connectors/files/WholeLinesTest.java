package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A line that has come whole is read in one pass. One that comes byte by byte is read the long way, and the two must agree. */
class WholeLinesTest {
    private static final String[] BREAKS = {"\n", "\n", "\r\n", "\r"};
    private static final String[] ODD = {
        "",
        "",
        " ",
        "\t",
        "-",
        ".",
        "0",
        "7",
        "-12",
        "1.5",
        "e3",
        "NULL",
        "\\N",
        "\\",
        "\"",
        "\"x\"",
        "\"1,5\"",
        "a",
        "New York",
        "€😀",
        "\"\"",
        "\"'=1\"",
        "12345678",
        "0.12345678",
        "é",
        "\u001A",
        "\u00A0",
        "\uFEFF",
        "Total",
        "SUM",
        "sun",
        "k",
        "9007199254740993",
        "seventeen letters",
        "x".repeat(256),
        "y".repeat(400)
    };

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource(
            delimiter = '/',
            value = {"k,n,t,w/IBM,1.5,2025-01-01T00:00:00Z,a b", "n,k/-12,IBM", "k,w/IBM,x", "k/IBM", "n/7"})
    void bothWaysGiveTheSameRowsProblemsAndWarnings(String header, String usual) throws IOException {
        for (char delimiter : ",;\t".toCharArray()) {
            byte[] text = table(header, usual, String.valueOf(delimiter)).getBytes(UTF_8);
            ReadOptions options =
                    ReadOptions.defaults().delimiter(delimiter).maxRowBytes(delimiter == ';' ? 128 : 1024);

            Reading whole = Reading.live(new ByteArrayInputStream(text), options);
            Reading trickled = Reading.live(trickling(text), options);

            assertThat(whole.rows()).hasSizeGreaterThan(500).isEqualTo(trickled.rows());
            assertThat(whole.problems()).isNotEmpty().isEqualTo(trickled.problems());
            assertThat(whole.warnings()).isEqualTo(trickled.warnings());
            assertThat(whole.failure()).isEqualTo(trickled.failure());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"80", "c0af", "c3", "e080af", "eda080", "e282", "f08282ac", "f4908080", "f888808080", "ff"})
    void malformedBytesInAWholeLineEndTheReading(String hex) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        text.write(("k,n\n" + "a,1\n".repeat(110) + "a").getBytes(UTF_8));
        text.write(HexFormat.of().parseHex(hex));
        text.write(",2\nb,3\n".getBytes(UTF_8));
        InputStream afterTheSample = new SequenceInputStream(
                new ByteArrayInputStream(text.toByteArray(), 0, 100),
                new ByteArrayInputStream(text.toByteArray(), 100, text.size()));

        Reading reading = Reading.live(afterTheSample, ReadOptions.defaults());

        assertThat(reading.rows()).hasSize(110);
        assertThat(reading.failure()).contains("line 112", "the bytes are not UTF-8 text");
    }

    private String table(String header, String usual, String delimiter) {
        StringBuilder text = new StringBuilder(header.replace(",", delimiter)).append('\n');
        text.append((usual.replace(",", delimiter) + "\n").repeat(110));
        for (int line = 0; line < 1500; line++) {
            List<String> cells = new ArrayList<>();
            for (String cell : (random.nextInt(50) == 0 ? header : usual).split(",", -1)) {
                int choice = random.nextInt(40);
                if (choice > 0) {
                    cells.add(choice > 16 ? cell : choice > 12 ? cell + odd() : choice > 8 ? odd() + odd() : odd());
                }
                if (choice == 1) {
                    cells.add(odd());
                }
            }
            text.append(String.join(delimiter, cells)).append(BREAKS[random.nextInt(BREAKS.length)]);
        }
        return text.append("Total")
                .append(delimiter.repeat(header.split(",", -1).length - 1))
                .append('\n')
                .toString();
    }

    private String odd() {
        return ODD[random.nextInt(ODD.length)];
    }

    private static InputStream trickling(byte[] bytes) {
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(length, 1));
            }
        };
    }
}
