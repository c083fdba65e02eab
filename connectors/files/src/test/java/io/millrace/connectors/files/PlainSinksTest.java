package io.millrace.connectors.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.files.internal.PlainSinks;
import io.millrace.engine.DurableSink;
import io.millrace.engine.Sink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainSinksTest {
    private static final Schema SCHEMA =
            Schema.builder().string("name").float64("n").build();

    @TempDir
    Path folder;

    private static Row row(String name, Double n) {
        return FlatRow.allocate(SCHEMA, FlatRow.MAX_BYTES)
                .setValue(SCHEMA.field("name"), name)
                .setValue(SCHEMA.field("n"), n);
    }

    private static void write(Sink sink, Row... rows) throws Exception {
        sink.open(SCHEMA);
        for (Row row : rows) {
            sink.accept(row);
        }
        sink.close();
    }

    private static Sink appending(Path file) {
        return PlainSinks.appending(file, FileFormat.of(file).orElse(null), WriteOptions.defaults());
    }

    private static String read(Path file) throws IOException {
        try (InputStream bytes = file.toString().endsWith(".gz")
                ? new GZIPInputStream(Files.newInputStream(file))
                : Files.newInputStream(file)) {
            return new String(bytes.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    @Test
    void aRowIsOneLineOfItsValues() throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(PlainSinks.text(out), row("a \"b\"", 2.0), row(null, 0.5), row("two\r\nlines", null));

        assertThat(out.toString(StandardCharsets.UTF_8)).isEqualTo("a \"b\" 2\n 0.5\ntwo\\r\\nlines \n");
    }

    @Test
    void aTextFileGoesBackToItsPosition() throws Exception {
        Path file = folder.resolve("out.txt");
        DurableSink sink = (DurableSink) PlainSinks.text(file);
        sink.openAt(SCHEMA, null);
        sink.accept(row("a", 1.0));
        byte[] position = sink.position();
        sink.accept(row("lost", 2.0));
        sink.close();

        sink.openAt(SCHEMA, position);
        sink.accept(row("b", 2.0));
        sink.close();

        assertThat(read(file)).isEqualTo("a 1\nb 2\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "x.csv;name,n|'=a,1|b,2|",
                "x.csv.gz;name,n|'=a,1|b,2|",
                "x.tsv;name\tn|'=a\t1|b\t2|",
                "x.jsonl;{name:=a,n:1}|{name:b,n:2}|",
                "x.log.gz;=a 1|b 2|"
            })
    void runsAddUpUnderOneHeader(String name, String lines) throws Exception {
        Path file = folder.resolve(name);
        Sink first = appending(file);
        assertThat(file).doesNotExist();

        write(first);
        write(appending(file), row("=a", 1.0));
        write(appending(file), row("b", 2.0));

        assertThat(read(file).replace("\"", "").replace('\n', '|')).isEqualTo(lines);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name,n", "name,n\nz,9", "\uFEFF\"Name\", N\r\nz,9", "\nname,n"})
    void aHeaderAsUsersSaveItIsKeptAndTheLastLineEnded(String content) throws Exception {
        Path file = Files.writeString(folder.resolve("x.csv"), content);

        write(appending(file), row("a", 1.0));

        assertThat(read(file)).isEqualTo(content + "\na,1\n");
    }

    @Test
    void aFileOfOneCharacterGetsItsLineEnded() throws Exception {
        Path file = Files.writeString(folder.resolve("x.txt"), "z");

        write(appending(file), row("a", 1.0));

        assertThat(read(file)).isEqualTo("z\na 1\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "x.csv|n,name|UTF-8|its header is 'n,name', and the rows' is 'name,n'",
                "x.csv|name;n|UTF-8|its header is 'name;n'",
                "x.csv|name,n|UTF-16|it is in UTF-16",
                "x.json|[{}]|UTF-8|it holds a JSON array",
                "x.csv.gz|name,n|UTF-8|it is no whole gzip file"
            })
    void aFileThatRowsWouldSpoilIsRefusedUntouched(String name, String content, String encoding, String reason)
            throws IOException {
        Path file = Files.write(folder.resolve(name), content.getBytes(encoding));

        assertThatThrownBy(() -> appending(file).open(SCHEMA))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(name, reason);
        assertThat(file).hasBinaryContent(content.getBytes(encoding));
    }

    @Test
    void aGzipFileThatWasCutShortIsRefused() throws Exception {
        Path file = folder.resolve("x.log.gz");
        write(appending(file), row("a", 1.0));
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 4));

        assertThatThrownBy(() -> appending(file).open(SCHEMA)).hasMessageContaining("no whole gzip file");
    }
}
