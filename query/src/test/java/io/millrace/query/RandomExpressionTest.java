package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Verdict;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Holds compiled expressions to {@link SqlReference}, overflows included. */
class RandomExpressionTest {
    private static final long SEED = Long.getLong("seed", 20240310);
    private static final int EXPRESSIONS = Integer.getInteger("expressions", 200);
    private static final int ROWS = 60;
    private static final String BAD = "a bad row";
    private static final Schema SCHEMA = Schema.builder()
            .int64("a")
            .int64("b")
            .float64("d")
            .decimal("m", 4)
            .decimal("k", 6, 1)
            .decimal("w", 38, 6)
            .decimal("z", 38, 0)
            .string("s")
            .build();
    private static final List<String> LITERALS =
            List.of("0", "1", "-3", "10", "0.1", "-2.50", "1e-1", "3e0", "9007199254740993", "12345678901234567890.5");

    private final Random random = new Random(SEED);

    /** An expression's text, and its value for a row. */
    private record Sample(String sql, Function<Object[], Object> value) {}

    @Test
    void agreesWithTheReference() {
        int values = 0;
        int badRows = 0;
        for (int i = 0; i < EXPRESSIONS; i++) {
            Sample sample = i % 2 == 0 ? number(1 + random.nextInt(3)) : condition(random.nextInt(6));
            Pipeline pipeline = Pipeline.named("random").onBadRow(FailurePolicy.drop());
            RowWriter answer;
            try {
                var results =
                        Query.parse("SELECT " + sample.sql + " AS v FROM t").addTo(pipeline, SCHEMA);
                results.reply();
                answer = results.schema().newRow();
            } catch (QueryException e) {
                assertThat(e).hasMessageContaining("digits after the point");
                continue;
            }
            try (Job job = pipeline.start(JobOptions.inline())) {
                Publisher publisher = job.publisher("t");
                for (int r = 0; r < ROWS; r++) {
                    Object[] row = SCHEMA.fields().stream().map(this::value).toArray();
                    Queries.fill(publisher.row(), row);
                    Object actual = publisher.check(answer) == Verdict.ANSWERED
                            ? answer.toMap().get("v")
                            : BAD;
                    assertThat(actual)
                            .as(() -> "seed " + SEED + ": " + sample.sql + " on " + Arrays.toString(row))
                            .isEqualTo(expected(sample, row));
                    badRows += BAD.equals(actual) ? 1 : 0;
                    values += actual == null || BAD.equals(actual) ? 0 : 1;
                }
            }
        }
        assertThat(values).isGreaterThan(EXPRESSIONS * ROWS / 2);
        assertThat(badRows).isPositive();
    }

    private static Object expected(Sample sample, Object[] row) {
        try {
            return sample.value.apply(row);
        } catch (ArithmeticException e) {
            return BAD;
        }
    }

    private Sample number(int depth) {
        if (depth == 0 || random.nextInt(6) == 0) {
            return random.nextInt(4) == 0 ? literal() : field();
        }
        Sample a = number(depth - 1);
        if (random.nextInt(8) == 0) {
            return new Sample("-(" + a.sql + ")", row -> SqlReference.negate(a.value.apply(row)));
        }
        Sample b = number(depth - 1);
        char operator = "+-*/%".charAt(random.nextInt(5));
        return new Sample(
                "(" + a.sql + " " + operator + " " + b.sql + ")",
                row -> SqlReference.arithmetic(operator, a.value.apply(row), b.value.apply(row)));
    }

    private Sample condition(int depth) {
        if (depth == 0) {
            Sample a = number(random.nextInt(2));
            Sample b = number(random.nextInt(2));
            String operator = List.of("=", "<>", "<", "<=", ">", ">=").get(random.nextInt(6));
            return new Sample(
                    "(" + a.sql + " " + operator + " " + b.sql + ")",
                    row -> SqlReference.compare(operator, a.value.apply(row), b.value.apply(row)));
        }
        Sample a = condition(depth - 1);
        int kind = random.nextInt(8);
        if (kind == 0) {
            return new Sample("(" + a.sql + " IS NULL)", row -> a.value.apply(row) == null);
        }
        if (kind == 1) {
            return new Sample("(NOT " + a.sql + ")", row -> a.value.apply(row) instanceof Boolean v ? !v : null);
        }
        Sample b = condition(depth - 1);
        Boolean decisive = kind % 2 == 0;
        return new Sample("(" + a.sql + (decisive ? " OR " : " AND ") + b.sql + ")", row -> {
            Object first = a.value.apply(row);
            if (decisive.equals(first)) {
                return decisive;
            }
            Object second = b.value.apply(row);
            return decisive.equals(second) || first != null ? second : null;
        });
    }

    private Sample field() {
        Field field = SCHEMA.fields().get(random.nextInt(SCHEMA.fields().size()));
        return new Sample(field.name(), row -> row[field.index()]);
    }

    private Sample literal() {
        String text = LITERALS.get(random.nextInt(LITERALS.size()));
        if (text.contains("e")) {
            return new Sample(text, row -> Double.valueOf(text));
        }
        return new Sample(text, row -> text.contains(".") ? new BigDecimal(text) : Long.valueOf(text));
    }

    /** Small values make ties likely, and the rest cover every size. */
    private Object value(Field field) {
        if (random.nextInt(15) == 0) {
            return null;
        }
        FieldType type = field.type();
        boolean small = random.nextBoolean();
        BigDecimal tenths = BigDecimal.valueOf(random.nextInt(7) - 3, random.nextInt(2));
        long whole = random.nextInt(3) == 0 ? (1L << 53) + random.nextInt(3) : random.nextLong() >> random.nextInt(64);
        return switch (type.kind()) {
            case BIGINT -> small ? (long) random.nextInt(7) - 3 : random.nextInt(20) == 0 ? Long.MIN_VALUE : whole;
            case DOUBLE -> small ? tenths.doubleValue() : random.nextInt(20) == 0 ? Double.NaN : (double) whole;
            case STRING -> (small ? tenths : BigDecimal.valueOf(whole, random.nextInt(3) * 9)).toString();
            default ->
                small && type.scale() > 0
                        ? tenths.setScale(type.scale())
                        : new BigDecimal(
                                new BigInteger(random.nextInt(128), random)
                                        .mod(BigInteger.TEN.pow(type.precision()))
                                        .multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1)),
                                type.scale());
        };
    }
}
