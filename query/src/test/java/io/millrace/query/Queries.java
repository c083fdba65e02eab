package io.millrace.query;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Runs queries inline over rows of Java values. */
final class Queries {
    private Queries() {}

    static Object[] row(Object... values) {
        return values;
    }

    static Instant second(long second) {
        return Instant.ofEpochSecond(second);
    }

    static List<Row> run(String sql, Schema schema, Object[]... rows) {
        Query query = Query.parse(sql);
        Pipeline pipeline = Pipeline.named("test");
        List<Row> results = new ArrayList<>();
        query.addTo(pipeline, schema).to(result -> results.add(result.copy()));
        feed(pipeline, query.inputNames().get(0), rows);
        return results;
    }

    /** The results as JSON, with single quotes to keep expectations readable. */
    static List<String> texts(String sql, Schema schema, Object[]... rows) {
        return run(sql, schema, rows).stream().map(Queries::text).toList();
    }

    static String text(Row row) {
        return row.toString().replace('"', '\'');
    }

    static void feed(Pipeline pipeline, String input, Object[]... rows) {
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher(input);
            for (Object[] values : rows) {
                fill(publisher.row(), values);
                publisher.publish();
            }
        }
    }

    static RowWriter fill(RowWriter row, Object... values) {
        for (int i = 0; i < values.length; i++) {
            row.setValue(row.schema().fields().get(i), values[i]);
        }
        return row;
    }

    static String explain(String sql, Schema schema) {
        Pipeline pipeline = Pipeline.named("test");
        Query.parse(sql).addTo(pipeline, schema).to(row -> {});
        return pipeline.explain(JobOptions.inline());
    }

    /** The refusal, or null if there is none. */
    static QueryException refusal(String sql, Schema schema) {
        return catchThrowableOfType(QueryException.class, () -> explain(sql, schema));
    }
}
