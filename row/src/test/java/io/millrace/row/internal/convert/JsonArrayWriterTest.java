package io.millrace.row.internal.convert;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JsonArrayWriterTest {
    private static final Schema LIST = Schema.builder().json("list").build();

    private final JsonArrayWriter array = new JsonArrayWriter();

    @Test
    void writesEveryType() {
        assertThat(write(FieldType.BOOLEAN, true, false)).isEqualTo("[true,false]");
        assertThat(write(FieldType.BIGINT, 0, Long.MIN_VALUE)).isEqualTo("[0,-9223372036854775808]");
        assertThat(write(FieldType.decimal(30, 3), new BigDecimal("-0.05"), new BigDecimal("1e25")))
                .isEqualTo("[-0.050,10000000000000000000000000.000]");
        assertThat(write(FieldType.DOUBLE, 25.0, -0.0, 0.1 + 0.2, 1e23, 2e-9, Double.NaN))
                .isEqualTo("[25,-0,0.30000000000000004,1E+23,0.000000002,\"NaN\"]");
        assertThat(write(FieldType.STRING, "\"é\\\n", "")).isEqualTo("[\"\\\"é\\\\\\u000a\",\"\"]");
        assertThat(write(FieldType.BYTES, (Object) new byte[] {1, 2, 3})).isEqualTo("[\"AQID\"]");
        assertThat(write(FieldType.JSON, "{\"a\":1}", "2")).isEqualTo("[{\"a\":1},2]");
    }

    @Test
    void aDoubleReadsBackAndNoShorterTextDoes() {
        Random random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            double value = switch (i % 3) {
                case 0 -> Math.scalb(1 + random.nextDouble(), random.nextInt(-45, 60));
                case 1 -> (1 + random.nextInt(1_000_000)) / Math.pow(10, random.nextInt(16));
                default -> Math.scalb(1.0, random.nextInt(-40, 60));
            };
            String text = write(FieldType.DOUBLE, value);
            BigDecimal written = new BigDecimal(text.substring(1, text.length() - 1)).stripTrailingZeros();
            assertThat(Double.parseDouble(written.toString())).isEqualTo(value);
            if (written.precision() > 1) {
                assertThat(Double.parseDouble(new BigDecimal(value)
                                .round(new MathContext(written.precision() - 1))
                                .toString()))
                        .isNotEqualTo(value);
            }
        }
    }

    @Test
    void aTimeIsWrittenAsTheJdkWritesIt() {
        LongStream.concat(
                        LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE, 0, -1_000_000, 951_782_400_000_001_000L),
                        new Random(2).longs(2000))
                .mapToObj(ns -> Instant.ofEpochSecond(0, ns))
                .forEach(time -> assertThat(write(FieldType.TIMESTAMP, time)).isEqualTo("[\"" + time + "\"]"));
    }

    private String write(FieldType type, Object... values) {
        Schema schema = Schema.builder().field("x", type).build();
        array.begin();
        for (Object value : values) {
            array.add(FlatRow.of(schema.newRow().setValue(schema.field("x"), value)), Column.of(schema.field("x")));
        }
        RowWriter out = LIST.newRow();
        array.endInto(FlatRow.of(out), Column.of(LIST.field("list")));
        return out.get(LIST.jsonField("list"));
    }
}
