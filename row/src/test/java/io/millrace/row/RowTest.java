package io.millrace.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowTest {
    private static final List<FieldType> TYPES = List.of(
            FieldType.BOOLEAN,
            FieldType.BIGINT,
            FieldType.DOUBLE,
            FieldType.decimal(18, 4),
            FieldType.decimal(38, 10),
            FieldType.TIMESTAMP,
            FieldType.STRING,
            FieldType.BYTES,
            FieldType.JSON);

    private final Schema schema = Schema.builder()
            .string("symbol")
            .decimal("price", 6, 2)
            .int64("size")
            .float64("rate")
            .timestamp("ts")
            .decimal("total", 38, 0)
            .build();
    private final StringField symbol = schema.stringField("symbol");
    private final DecimalField price = schema.decimalField("price");
    private final LongField size = schema.longField("size");
    private final RowWriter row = schema.newRow();

    @ParameterizedTest
    @ValueSource(ints = {1, 9, 64, 65, 200})
    void holdsWhatWasLastSetInAnyOrder(int fieldCount) {
        Random random = new Random(fieldCount);
        Schema.Builder builder = Schema.builder();
        for (int i = 0; i < fieldCount; i++) {
            builder.field("f" + i, TYPES.get(i % TYPES.size()));
        }
        Schema wide = builder.build();
        RowWriter writer = wide.newRow();
        for (int round = 0; round < 50; round++) {
            writer.clear();
            Object[] expected = new Object[fieldCount];
            for (int write = 0; write < fieldCount; write++) {
                Field field = wide.fields().get(random.nextInt(fieldCount));
                expected[field.index()] = random.nextInt(5) == 0 ? null : randomValue(field.type(), random);
                writer.setValue(field, expected[field.index()]);
            }
            RowWriter fieldByField = wide.newRow();
            wide.fields().forEach(field -> fieldByField.setFrom(field, writer, field));
            assertThat(writer.copy().toMap().values().toArray()).isEqualTo(expected);
            assertThat(fieldByField).isEqualTo(writer).hasSameHashCodeAs(writer);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 9, 62, 63, 64, 200})
    void aWiderRowTakesAnothersFieldsAsItsFirst(int fieldCount) {
        Random random = new Random(fieldCount);
        Schema.Builder builder = Schema.builder();
        for (int i = 0; i < fieldCount; i++) {
            builder.field("f" + i, TYPES.get(i % TYPES.size()));
        }
        Schema narrow = builder.build();
        Schema wide = builder.string("note").int64("n").build();
        FlatRow target = FlatRow.of(wide.newRow());
        for (int round = 0; round < 50; round++) {
            RowWriter source = narrow.newRow();
            Object[] expected = new Object[fieldCount + 2];
            for (Field field : narrow.fields()) {
                expected[field.index()] = random.nextInt(5) == 0 ? null : randomValue(field.type(), random);
                source.setValue(field, expected[field.index()]);
            }
            target.loadFirstFields(FlatRow.of(source));
            assertThat(target.toMap().values().toArray()).isEqualTo(expected);

            expected[fieldCount] = "added";
            expected[fieldCount + 1] = 7L;
            target.set(wide.stringField("note"), "added").set(wide.longField("n"), 7);
            assertThat(target.copy().toMap().values().toArray()).isEqualTo(expected);
        }
    }

    @Test
    void textMatchesTheJdksUtf8() {
        Random random = new Random(7);
        byte[] target = new byte[256];
        for (int i = 0; i < 2000; i++) {
            String text = randomText(random);
            row.clear().set(symbol, new StringBuilder(text));
            assertThat(Arrays.copyOf(target, row.getUtf8(symbol, target, 0)))
                    .isEqualTo(text.getBytes(StandardCharsets.UTF_8));
            assertThat(row.contentEquals(symbol, text)).isTrue();
            assertThat(row.contentEquals(symbol, text + "x")).isFalse();
            assertThat(row.set(symbol, text + "x").contentEquals(symbol, text)).isFalse();
        }
    }

    @Test
    void aNullNeverPassesForZero() {
        assertThatThrownBy(() -> row.get(size))
                .isInstanceOf(BadRowException.class)
                .hasMessageContaining("'size' is NULL");
        assertThat(row.getOr(size, -1)).isEqualTo(-1);
        assertThat(row.contentEquals(symbol, "")).isFalse();
        assertThat(row.set(symbol, "").isNull(symbol)).isFalse();
    }

    @Test
    void aCopyOutlivesItsRow() {
        Row copy = row.set(symbol, "IBM").setUnscaled(price, 181_52).copy();
        row.clear().set(symbol, "AAPL");
        assertThat(copy)
                .hasToString(
                        "{\"symbol\":\"IBM\",\"price\":181.52,\"size\":null,\"rate\":null,\"ts\":null,\"total\":null}");
    }

    @Test
    void refusesAHandleOfAnotherSchema() {
        Schema other = Schema.builder().int64("size").build();
        assertThatThrownBy(() -> row.set(other.longField("size"), 1))
                .hasMessageContaining("'size' comes from another schema");
        assertThat(Schema.builder()
                        .int64("size")
                        .build()
                        .newRow()
                        .set(other.longField("size"), 5)
                        .toMap())
                .containsEntry("size", 5L);
    }

    @Test
    void neverRoundsOrWraps() {
        assertThat(row.set(price, new BigDecimal("9999.9900")).getUnscaled(price))
                .isEqualTo(999_999);
        assertThatThrownBy(() -> row.set(price, new BigDecimal("1.005")))
                .hasMessageContaining("can't hold 1.005: round it first");
        assertThatThrownBy(() -> row.set(price, new BigDecimal("1E+99999999")))
                .hasMessageContaining("larger precision");
        assertThatThrownBy(() -> row.setUnscaled(price, -1_000_000)).hasMessageContaining("can't hold -10000.00");
        assertThatThrownBy(() -> row.setValue(size, 1.5)).hasMessageContaining("can't hold 1.5");
        assertThatThrownBy(() -> row.setValue(schema.field("rate"), (1L << 53) + 1))
                .hasMessageContaining("9007199254740993");
        assertThatThrownBy(() -> row.setValue(schema.field("ts"), Instant.parse("2263-01-01T00:00:00Z")))
                .hasMessageContaining("2261");
        assertThatThrownBy(() -> row.set(symbol, "a\uD83D")).hasMessageContaining("surrogate");
        DecimalField total = schema.decimalField("total");
        assertThatThrownBy(() ->
                        row.set(total, new BigDecimal("9223372036854775808")).getUnscaled(total))
                .hasMessageContaining("don't fit a long");
        assertThat(row.getUnscaled(price)).isEqualTo(999_999);
    }

    @Test
    void stopsAtItsSizeLimit() {
        RowWriter small = FlatRow.allocate(schema, Column.fixedBytes(schema) + 10);
        assertThatThrownBy(() -> small.set(symbol, "x".repeat(11))).hasMessageContaining("'symbol' of 11 bytes");
        assertThat(small.set(symbol, "x".repeat(10)).byteLength(symbol)).isEqualTo(10);
    }

    private static Object randomValue(FieldType type, Random random) {
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case BIGINT -> random.nextLong();
            case DOUBLE -> Double.longBitsToDouble(random.nextLong());
            case DECIMAL ->
                new BigDecimal(
                        new BigInteger(type.precision() * 3, random)
                                .multiply(BigInteger.valueOf(random.nextInt(3) - 1)),
                        type.scale());
            case TIMESTAMP -> Instant.ofEpochSecond(0, random.nextInt(9) == 0 ? Long.MIN_VALUE : random.nextLong());
            case STRING -> randomText(random);
            case BYTES -> randomText(random).getBytes(StandardCharsets.UTF_16);
            case JSON -> "[" + random.nextInt() + "]";
        };
    }

    private static String randomText(Random random) {
        int[] edges = {0, 'a', 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x1F600, 0x10FFFF};
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(40), 0, edges.length).forEach(i -> text.appendCodePoint(edges[i]));
        return text.toString();
    }

    @Test
    void aRowThatIsFilledAgainAndAgainDoesNotGrow() {
        Schema texts = Schema.builder().string("a").string("b").build();
        StringField a = texts.stringField("a");
        StringField b = texts.stringField("b");
        FlatRow small = FlatRow.allocate(texts, Column.fixedBytes(texts) + 10);
        for (int i = 0; i < 100; i++) {
            small.set(a, "x".repeat(i % 5) + "y").set(b, "12345").setFrom(a, small, a);
            assertThat(small.toMap().values()).containsExactly("x".repeat(i % 5) + "y", "12345");
            assertThat(small.setFrom(a, small, b).setNull(b).get(a)).isEqualTo("12345");
        }
        assertThat(small.length()).isEqualTo(Column.fixedBytes(texts) + 5);
    }

    @Test
    void jsonsOwnNullIsNull() {
        Schema json = Schema.builder().json("a").build();
        assertThat(json.newRow().set(json.jsonField("a"), "null").isNull(json.field("a")))
                .isTrue();
        assertThat(json.newRow().set(json.jsonField("a"), "\"null\"").isNull(json.field("a")))
                .isFalse();
    }
}
