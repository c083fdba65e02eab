package io.millrace.query.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Query;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Computes expressions over one row, many to a query, and spells each result so that its type shows. */
final class Expressions {
    private final Schema.Builder schema = Schema.builder();
    private final List<Object> values = new ArrayList<>();

    /** With the columns that the tables use. */
    Expressions() {
        schema.timestamp("ts").decimal("price", 10, 3).decimal("wide", 38, 2).bytes("raw");
        schema.json("doc").json("tags").json("word").json("seven").json("yes").json("nested");
        Collections.addAll(
                values,
                Instant.parse("2024-03-10T14:05:09.120Z"),
                new BigDecimal("-12.345"),
                new BigDecimal("-123456789012345678901234567890.55"),
                new byte[] {0, -1, 65},
                "{\"a\": [1, {\"b\": \"é\\n😀\"}, null], \"x y\": 2.50, \"\\u00e9\": true, \"$id\": 4}",
                "[7, \"7\", 7.0, \"\\u00e9\", null, \"é\", \"😀\"]",
                "\"\\u00e9😀\"",
                "7",
                "true",
                "\"{\\\"k\\\": [1, 2]}\"");
    }

    /** Adds a STRING or BIGINT column, and gives its name. */
    String column(Object value) {
        String name = "c" + values.size();
        if (value instanceof Long) {
            schema.int64(name);
        } else {
            schema.string(name);
        }
        values.add(value);
        return name;
    }

    String result(String expression) {
        return results(List.of(expression)).get(0);
    }

    List<String> results(List<String> expressions) {
        String items = IntStream.range(0, expressions.size())
                .mapToObj(i -> expressions.get(i) + " AS r" + i)
                .collect(Collectors.joining(",\n"));
        List<List<String>> rows = run("SELECT " + items + " FROM t", schema.build(), List.of(values));
        assertThat(rows).hasSize(1);
        return rows.get(0);
    }

    static List<List<String>> run(String sql, Schema input, List<? extends List<?>> rows) {
        List<List<String>> results = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("scalar");
        Query.parse(sql)
                .addTo(pipeline, input)
                .to(row -> results.add(row.schema().fields().stream()
                        .map(field -> spelt(row, field))
                        .toList()));
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            for (List<?> row : rows) {
                RowWriter writer = publisher.row();
                for (int i = 0; i < row.size(); i++) {
                    writer.setValue(input.fields().get(i), row.get(i));
                }
                publisher.publish();
            }
        }
        return results;
    }

    private static String spelt(Row row, Field field) {
        Object value = row.value(field);
        if (value == null) {
            return "NULL";
        }
        return switch (field.type().kind()) {
            case STRING -> "'" + value + "'";
            case JSON -> "json " + value;
            case DECIMAL -> "decimal " + ((BigDecimal) value).toPlainString();
            case BYTES -> "bytes " + HexFormat.of().formatHex((byte[]) value);
            default -> value.toString();
        };
    }
}
