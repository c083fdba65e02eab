package io.millrace.connectors.kafka;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.row.Row;
import io.millrace.testservers.Servers;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A job that keeps an input's rows, as their values with bars between, and the reasons of its bad ones. */
final class Reader implements AutoCloseable {
    final List<String> rows = new CopyOnWriteArrayList<>();
    final List<String> bad = new CopyOnWriteArrayList<>();
    final Job job;

    Reader(KafkaInput input, JobOptions options) throws IOException {
        this(input.open(), options);
    }

    Reader(Source source, JobOptions options) {
        this(source, options, false);
    }

    Reader(Source source, JobOptions options, boolean isTable) {
        Pipeline pipeline = Pipeline.named("reader")
                .onBadRow(FailurePolicy.deadLetter(
                        letter -> bad.add((String) letter.toMap().get("reason"))));
        (isTable ? pipeline.table("in", source) : pipeline.input("in", source)).to(row -> rows.add(line(row)));
        job = pipeline.start(options);
    }

    static Reader toEnd(KafkaInput input) throws Exception {
        return toItsEnd(input.stopAtEnd().open());
    }

    static Reader toItsEnd(Source source) throws Exception {
        Reader reader = new Reader(source, JobOptions.staged());
        reader.job.awaitEnd();
        return reader;
    }

    static Reader ofTable(Source source, JobOptions options) throws Exception {
        Reader reader = new Reader(source, options, true);
        reader.job.awaitEnd();
        return reader;
    }

    static String line(Row row) {
        return row.toMap().values().stream()
                .map(value -> value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value))
                .collect(Collectors.joining("|"));
    }

    void awaitRows(int count) throws Exception {
        Servers.await(
                count + " rows have come",
                () -> rows.size() >= count || job.failure().isPresent());
    }

    @Override
    public void close() {
        job.close();
    }
}
