package io.millrace.cli.internal;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Rows of every type, in order of arrival. All but {@code n}, the place in that order, and the time {@code ts} may be NULL. */
final class RandomEvents {
    static final Schema SCHEMA = Schema.builder()
            .int64("n")
            .timestamp("ts")
            .string("k")
            .int64("g")
            .float64("g_double")
            .decimal("g_decimal", 4, 1)
            .string("g_text")
            .int64("i")
            .int64("j")
            .float64("d")
            .float64("e")
            .decimal("m", 9, 2)
            .decimal("w", 24, 3)
            .string("s")
            .string("u")
            .string("digits")
            .bool("b")
            .timestamp("t")
            .json("doc")
            .build();

    static final List<String> TEXTS = List.of(
            "", "a", "ab", "Ab", "abab", "b", " a b ", "é", "École", "naïve", "Жук", "日本語", "a😀b", "ｚ", "it's", "50%",
            "a_b", "a,b,,c", "a\\b", "I");

    private static final List<String> TIMES = List.of(
            "2024-02-29T23:59:59.999Z",
            "2024-03-10T07:00:00Z",
            "2023-12-31T12:30:45.123456Z",
            "2021-01-03T00:00:00Z",
            "1969-12-31T23:59:58.500Z",
            "1970-01-01T00:00:00Z",
            "1931-07-15T04:05:06Z",
            "2100-03-01T00:00:01Z");

    /** A row, and the input that it goes to. */
    record Event(String input, Row row) {}

    /** A clock starts here and takes up to three steps a row, with some longer pauses. A row is up to some steps behind it. */
    record Pace(Instant start, long stepMs, int stepsBehind) {
        /** Across 1970 at times, where division must round down. Batches have much, little and no disorder in turn. */
        static Pace seconds(Dice dice, int batch) {
            return new Pace(
                    Instant.parse(dice.pick("2024-03-10T14:05:00Z", "1969-12-31T23:59:30Z")),
                    250,
                    List.of(12, 3, 0).get(batch % 3));
        }

        String options() {
            return "TIMESTAMP='ts', MAXOUTOFORDERNESS='" + stepsBehind * stepMs + "ms'";
        }
    }

    private RandomEvents() {}

    static List<Event> of(Dice dice, int count, Pace pace, IntFunction<String> inputOfRow) {
        List<Event> events = new ArrayList<>();
        long steps = 0;
        for (int n = 0; n < count; n++) {
            steps += dice.oneIn(30) ? dice.between(10, 40) : dice.between(0, 3);
            long behind = dice.oneIn(3) ? dice.between(0, pace.stepsBehind()) : 0;
            RowWriter row = values(dice);
            row.setValue(SCHEMA.field("n"), n);
            row.setValue(SCHEMA.field("ts"), pace.start().plusMillis((steps - behind) * pace.stepMs()));
            events.add(new Event(inputOfRow.apply(n), row.copy()));
        }
        return events;
    }

    private static RowWriter values(Dice dice) {
        List<Object> values = List.of(
                dice.pick("IBM", "IBM", "Škoda", "日立", ""),
                dice.between(-1, 1),
                dice.pick(-2, 0, 1, 2) / 2.0,
                BigDecimal.valueOf(dice.pick(-10, 0, 5, 10), 1),
                dice.pick("-1", "0", "1"),
                dice.between(-5, 5),
                dice.between(-60, 60),
                dice.between(-24, 24) / 8.0,
                dice.between(-999, 999) / 10.0,
                BigDecimal.valueOf(dice.oneIn(2) ? dice.between(-8, 8) * 25L : dice.between(-9999, 9999), 2),
                BigDecimal.valueOf(dice.oneIn(2) ? dice.between(-6, 6) * 500L : dice.between(-9999, 9999), 3),
                dice.among(TEXTS),
                dice.among(TEXTS),
                dice.pick("0", "7", "-3", "12", "2.25", "-0.125", "1e2"),
                dice.oneIn(2),
                Instant.parse(dice.among(TIMES)),
                document(dice));
        RowWriter row = SCHEMA.newRow();
        for (int i = 0; i < values.size(); i++) {
            row.setValue(SCHEMA.fields().get(i + 2), dice.oneIn(7) ? null : values.get(i));
        }
        return row;
    }

    private static String document(Dice dice) {
        List<String> numbers = dice.several(0, 4, i -> dice.oneIn(8) ? "null" : String.valueOf(dice.between(-3, 3)));
        List<String> items = dice.several(0, 2, i -> "{\"q\":" + dice.between(1, 9) + "}");
        return "{\"xs\":[" + String.join(",", numbers) + "],\"items\":[" + String.join(",", items) + "]"
                + dice.pick(
                        "",
                        ",\"a\":null",
                        ",\"a\":{\"v\":-2.5,\"V\":1}",
                        ",\"a\":{\"V\":3,\"v\":4,\"ok\":true}",
                        ",\"a\":{\"ok\":false}")
                + dice.pick("", ",\"x y\":\"é\"", ",\"x y\":\"\\u00e9\\\"\\ud83d\\ude00\"", ",\"x y\":\"ab\"")
                + "}";
    }
}
