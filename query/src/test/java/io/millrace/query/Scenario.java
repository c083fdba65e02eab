package io.millrace.query;

import io.millrace.engine.Pipeline;
import io.millrace.engine.TestJob;
import io.millrace.row.Schema;
import java.time.Instant;
import java.util.stream.Collectors;

/** A query in a {@link TestJob}. A row is its values with commas between, and a time is its seconds. */
final class Scenario implements AutoCloseable {
    static final Schema EVENT =
            Schema.builder().timestamp("ts").string("k").int64("v").build();

    final TestJob job;
    private final String first;

    /** Each input has the fields of {@link #EVENT}, and one whose name starts with "dim" is a table. */
    Scenario(String sql) {
        Query query = Query.parse(sql).lateRowsTo(row -> {});
        Inputs inputs = Inputs.none();
        for (String input : query.inputNames()) {
            inputs = input.startsWith("dim") ? inputs.table(input, EVENT) : inputs.stream(input, EVENT);
        }
        Pipeline pipeline = Pipeline.named("test");
        query.addTo(pipeline, inputs).to("out", row -> {});
        first = query.inputNames().get(0);
        job = TestJob.start(pipeline);
    }

    /** All results of some rows, with spaces between them. A row of another input than the first has that name and a colon before it. */
    static String results(String sql, String rows) {
        try (Scenario scenario = new Scenario(sql)) {
            scenario.send(rows).job.close();
            return scenario.drain();
        }
    }

    Scenario send(String rows) {
        for (String row : rows.split(" ")) {
            String[] values = row.substring(row.indexOf(':') + 1).split(",");
            job.send(
                    row.contains(":") ? row.substring(0, row.indexOf(':')) : first,
                    Instant.ofEpochSecond(Long.parseLong(values[0])),
                    values[1].equals("-") ? null : values[1],
                    values[2].equals("-") ? null : Long.valueOf(values[2]));
        }
        return this;
    }

    String drain() {
        return drain("out");
    }

    String drain(String sink) {
        return job.drain(sink).stream()
                .map(row -> row.toMap().values().stream()
                        .map(value ->
                                value instanceof Instant time ? time.getEpochSecond() : value == null ? "-" : value)
                        .map(String::valueOf)
                        .collect(Collectors.joining(",")))
                .collect(Collectors.joining(" "));
    }

    @Override
    public void close() {
        job.close();
    }
}
