package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fields that a SELECT only moves keep their values and their NULLs, and so do aggregates that share a count's word. */
class PassThroughTest {
    private static final int FIELDS = 150;

    /** A repeated text makes the step copy all its text, which it else borrows. */
    @ParameterizedTest
    @CsvSource({"1, 3, false", "2, 70, false", "3, 149, false", "4, 5, true", "5, 140, true"})
    void anyFieldsInAnyOrder(int seed, int kept, boolean repeatsText) {
        Random random = new Random(seed);
        List<Integer> all = new ArrayList<>(IntStream.range(0, FIELDS).boxed().toList());
        Collections.shuffle(all, random);
        List<Integer> picked = new ArrayList<>(all.subList(0, kept));
        picked.addAll(repeatsText ? List.of(0, 0) : List.of());
        String select = IntStream.range(0, picked.size())
                .mapToObj(at -> "f" + picked.get(at) + " AS g" + at)
                .collect(Collectors.joining(", "));
        List<List<Object>> rows = IntStream.range(0, 40)
                .mapToObj(row -> IntStream.range(0, FIELDS)
                        .mapToObj(field -> valueOf(field, random))
                        .toList())
                .toList();
        List<List<Object>> expected =
                rows.stream().map(row -> picked.stream().map(row::get).toList()).toList();

        for (JobOptions options : List.of(JobOptions.inline(), JobOptions.staged())) {
            assertThat(run("SELECT " + select + " FROM t", mixedSchema(), rows, options))
                    .isEqualTo(expected);
        }
    }

    /** Only eight neighbouring columns can share, so f0 and f7 do, and f8 doesn't. */
    @Test
    void sumsAndExtremesAreNullUntilTheirColumnHasAValue() {
        Schema.Builder schema = Schema.builder();
        IntStream.range(0, 9).forEach(field -> schema.int64("f" + field));
        List<List<Object>> rows = List.of(
                sparse(null, null, null), sparse(0L, null, null), sparse(null, -5L, null), sparse(null, null, 0L));

        assertThat(run(
                        "SELECT sum(f0), max(f7), count(*), min(f0), sum(f7), sum(f8), max(f8) FROM t",
                        schema.build(),
                        rows,
                        JobOptions.inline()))
                .containsExactly(
                        Arrays.asList(null, null, 1L, null, null, null, null),
                        Arrays.asList(0L, null, 2L, 0L, null, null, null),
                        Arrays.asList(0L, -5L, 3L, 0L, -5L, null, null),
                        Arrays.asList(0L, -5L, 4L, 0L, -5L, 0L, 0L));
    }

    /** A key of so many fields spills. More than fit one segment would fail the job if they all had one hash. */
    @Test
    void wideKeysThatDifferOnlyInNullAgainstZeroStayApart() {
        Schema.Builder schema = Schema.builder();
        List<String> names =
                IntStream.range(0, 12).mapToObj(field -> "f" + field).toList();
        names.forEach(schema::int64);
        List<List<Object>> rows = IntStream.range(0, 1 << 12)
                .mapToObj(bits -> IntStream.range(0, 12)
                        .<Object>mapToObj(field -> (bits >> field & 1) == 0 ? null : 0L)
                        .toList())
                .toList();

        assertThat(run(
                        "SELECT count(*) FROM t GROUP BY " + String.join(", ", names),
                        schema.build(),
                        rows,
                        JobOptions.inline()))
                .hasSize(1 << 12)
                .containsOnly(List.of(1L));
    }

    private static List<Object> sparse(Long first, Long eighth, Long ninth) {
        return Arrays.asList(first, 1L, 1L, 1L, 1L, 1L, 1L, eighth, ninth);
    }

    private static Schema mixedSchema() {
        Schema.Builder schema = Schema.builder();
        for (int field = 0; field < FIELDS; field += 3) {
            schema.string("f" + field).int64("f" + (field + 1));
            schema.field("f" + (field + 2), FieldType.decimal(38, 0));
        }
        return schema.build();
    }

    private static Object valueOf(int field, Random random) {
        if (random.nextInt(3) == 0) {
            return null;
        }
        return switch (field % 3) {
            case 0 -> Integer.toString(field).repeat(random.nextInt(12));
            case 1 -> random.nextLong();
            default -> BigDecimal.valueOf(random.nextLong()).multiply(BigDecimal.valueOf(random.nextInt()));
        };
    }

    private static List<List<Object>> run(String sql, Schema schema, List<List<Object>> rows, JobOptions options) {
        Pipeline pipeline = Pipeline.named("test");
        List<List<Object>> results = new ArrayList<>();
        Query.parse(sql)
                .addTo(pipeline, schema)
                .to(row -> results.add(new ArrayList<>(row.copy().toMap().values())));
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("t");
            for (List<Object> values : rows) {
                RowWriter row = publisher.row();
                for (Field field : schema.fields()) {
                    row.setValue(field, values.get(field.index()));
                }
                publisher.publish();
            }
        }
        return results;
    }
}
