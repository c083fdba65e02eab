package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileSinksTest {
    private static final Schema ALL = Schema.builder()
            .string("s")
            .bool("b")
            .int64("n")
            .float64("d")
            .decimal("m", 30, 10)
            .timestamp("ts")
            .bytes("raw")
            .json("j")
            .build();

    @TempDir
    Path folder;

    @Test
    void everyTypeHasOneSpelling() throws Exception {
        Object[] values = {
            "a,\"b\"\n",
            true,
            -7L,
            25.0,
            new BigDecimal("1e-9"),
            Instant.parse("1969-12-31T23:59:59.5Z"),
            new byte[] {1, 2, 3},
            "{ \"a\":\n[1.0] }"
        };
        assertThat(write(FileFormat.CSV, WriteOptions.defaults(), ALL, values)).isEqualTo("""
                s,b,n,d,m,ts,raw,j
                "a,""b""
                ",true,-7,25,0.0000000010,1969-12-31T23:59:59.500Z,AQID,"{""a"":[1.0]}"
                """);
        assertThat(write(FileFormat.JSONL, WriteOptions.defaults(), ALL, values))
                .isEqualTo("{\"s\":\"a,\\\"b\\\"\\n\",\"b\":true,\"n\":-7,\"d\":25,\"m\":0.0000000010,"
                        + "\"ts\":\"1969-12-31T23:59:59.500Z\",\"raw\":\"AQID\",\"j\":{\"a\":[1.0]}}\n");
    }

    @ParameterizedTest
    @CsvSource({
        "3.844E-5,0.00003844",
        "1e-8,0.00000001",
        "1381132830270,1381132830270",
        "12345678.5,12345678.5",
        "-0.0,-0",
        "2e23,2e23",
        "1.5e-300,1.5e-300",
        "0.30000000000000004,0.30000000000000004",
        "NaN,\"NaN\"",
        "-Infinity,\"-Infinity\""
    })
    void doublesAreShortAndPlain(double value, String json) throws Exception {
        assertThat(write(
                        FileFormat.JSONL,
                        WriteOptions.defaults(),
                        Schema.builder().float64("d").build(),
                        value))
                .isEqualTo("{\"d\":" + json + "}\n");
    }

    @Test
    void aJsonFieldThatIsNotJsonIsWrittenAsAString() throws Exception {
        Schema schema = Schema.builder().json("a").json("b").json("c").json("d").build();
        assertThat(write(FileFormat.JSONL, WriteOptions.defaults(), schema, "{oops", "1 2", "", "[NaN]"))
                .isEqualTo("{\"a\":\"{oops\",\"b\":\"1 2\",\"c\":\"\",\"d\":[\"NaN\"]}\n");
    }

    @Test
    void formulasAreGuardedButNumbersAreNot() throws Exception {
        Schema schema = Schema.builder()
                .string("=a")
                .string("b")
                .float64("c")
                .json("d")
                .string("e")
                .string("f")
                .build();
        Object[] values = {"@SUM(A1)", "-5", -5.0, "\"+x\"", "", null};
        assertThat(write(FileFormat.CSV, WriteOptions.defaults(), schema, values))
                .isEqualTo("\"'=a\",b,c,d,e,f\n\"'@SUM(A1)\",-5,-5,\"'+x\",\"\",\n");
        assertThat(write(FileFormat.CSV, WriteOptions.defaults().guardFormulas(false), schema, values))
                .isEqualTo("\"=a\",b,c,d,e,f\n@SUM(A1),-5,-5,+x,\"\",\n");
    }

    @Test
    void aPathIsTouchedOnlyOnOpeningAndGetsAHeaderWithNoRows() throws Exception {
        Path file = folder.resolve("t.tsv");
        Sink sink = FileSinks.to(file, FileFormat.CSV, WriteOptions.defaults());
        assertThat(file).doesNotExist();
        sink.open(Schema.builder().string("a").string("b").build());
        sink.close();
        assertThat(Files.readString(file)).isEqualTo("a\tb\n");
        assertThatThrownBy(() -> FileSinks.to(folder.resolve("no/t.csv"), FileFormat.CSV, WriteOptions.defaults())
                        .open(ALL))
                .hasMessageContainingAll("can't write", "t.csv", "folder does not exist");
    }

    @Test
    void onlyWholeRowsReachAStreamWhichStaysOpen() throws Exception {
        List<String> writes = new ArrayList<>();
        OutputStream stream = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                writes.add(new String(bytes, offset, length, UTF_8));
            }

            @Override
            public void close() {
                writes.add("closed");
            }
        };
        Schema schema = Schema.builder().string("s").build();
        Sink sink = FileSinks.to(stream, FileFormat.JSONL, WriteOptions.defaults());
        sink.open(schema);
        for (int i = 0; i < 10_000; i++) {
            sink.accept(schema.newRow().setValue(schema.field("s"), "abc"));
        }
        assertThatThrownBy(() -> sink.accept(ALL.newRow())).isInstanceOf(IllegalArgumentException.class);
        sink.close();
        assertThat(writes).hasSizeGreaterThan(1).allMatch(write -> write.endsWith("}\n"));
        assertThat(String.join("", writes)).isEqualTo("{\"s\":\"abc\"}\n".repeat(10_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"t.csv", "t.tsv.gz", "t.jsonl"})
    void whatASinkWritesASourceReadsBack(String name) throws Exception {
        Path file = folder.resolve(name);
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            Schema.Builder builder = Schema.builder();
            for (int i = random.nextInt(4); i >= 0; i--) {
                builder.field(
                        "c" + i,
                        ALL.fields()
                                .get(random.nextBoolean() ? 0 : random.nextInt(8))
                                .type());
            }
            Schema schema = builder.build();
            Sink sink = FileSinks.to(
                    file,
                    FileFormat.of(file).orElseThrow(),
                    WriteOptions.defaults().guardFormulas(seed % 2 == 0));
            sink.open(schema);
            List<Row> written = new ArrayList<>();
            for (int i = random.nextInt(30); i > 0; i--) {
                RowWriter row = schema.newRow();
                schema.fields()
                        .forEach(field ->
                                row.setValue(field, random.nextInt(4) == 0 ? null : randomValue(field, random)));
                sink.accept(row);
                written.add(row);
            }
            sink.close();
            List<Row> read = new ArrayList<>();
            try (Source source = FileSources.open(file, ReadOptions.defaults().schema(schema))) {
                for (RowWriter row = source.schema().newRow(); source.next(row.clear()); ) {
                    read.add(row.copy());
                }
            }
            assertThat(read).as("seed %d", seed).isEqualTo(written);
        }
    }

    @Test
    void everyDoubleReadsBackWithNoSchema() throws Exception {
        Random random = new Random(1);
        Schema schema = Schema.builder().float64("d").build();
        Path file = folder.resolve("t.csv");
        Sink sink = FileSinks.to(file, FileFormat.CSV, WriteOptions.defaults());
        sink.open(schema);
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            Object value = randomValue(schema.field("d"), random);
            sink.accept(schema.newRow().setValue(schema.field("d"), value));
            expected.add(value.toString());
        }
        sink.close();
        assertThat(Reading.of(file, ReadOptions.defaults()).rows()).isEqualTo(expected);
    }

    private static Object randomValue(Field field, Random random) {
        String[] pieces = {
            ",", ";", "\t", "|", "\"", "\n", "\r", " ", "'", "=", "-", "1", "a", "é", "😀", "#", "\\N", "NULL", "\0",
            "\uFEFF", "\u00A0"
        };
        return switch (field.type().kind()) {
            case BOOLEAN -> random.nextBoolean();
            case BIGINT -> random.nextLong() >> random.nextInt(64);
            case DOUBLE ->
                random.nextBoolean()
                        ? Double.longBitsToDouble(random.nextLong())
                        : random.nextGaussian() * Math.pow(10, random.nextInt(40) - 15);
            case DECIMAL -> new BigDecimal(new BigInteger(random.nextInt(99), random), 10).negate();
            case TIMESTAMP -> Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000));
            case STRING ->
                random.ints(random.nextInt(4), 0, pieces.length)
                        .mapToObj(i -> pieces[i])
                        .collect(Collectors.joining());
            case BYTES -> BigInteger.valueOf(random.nextLong()).toByteArray();
            case JSON ->
                List.of("{\"a\":[1,\"x\\n\"]}", "-1.50", "true", "\"a b\"", "\"\"")
                        .get(random.nextInt(5));
        };
    }

    private static String write(FileFormat format, WriteOptions options, Schema schema, Object... values)
            throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Sink sink = FileSinks.to(bytes, format, options);
        sink.open(schema);
        RowWriter row = schema.newRow();
        schema.fields().forEach(field -> row.setValue(field, values[field.index()]));
        sink.accept(row);
        sink.flush();
        return bytes.toString(UTF_8);
    }
}
