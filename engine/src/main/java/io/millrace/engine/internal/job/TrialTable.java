package io.millrace.engine.internal.job;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Job;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.JobPlanner;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table for a back-test. A job of its own does that, so the rows are checked and prepared as those of any input are.
 *
 * @param given null for the input's own source
 */
public record TrialTable(@Nullable Source given) implements Playback.Table {
    @Override
    public void load(InputNode input, JobSettings settings, Sink rows) {
        Source source = given == null ? input.source() : given;
        if (source == null) {
            throw new InvalidPipelineException(
                    "the input '" + input.name() + "' has no source of its own: give Replay.table one");
        }
        Graph graph = new Graph("table " + input.name());
        input.maskKey().known().ifPresent(graph.maskKey()::set);
        Source fitted = given == null ? source : fitted(input, source);
        Node table = graph.addInput(input.name(), fitted.schema(), null, fitted, true);
        graph.addSink(graph.freeName("back-test"), table, rows);
        try (Job job = RunningJob.start(JobPlanner.plan(graph, settings))) {
            job.awaitEnd();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while the table '" + input.name() + "' was read", e);
        }
    }

    private static Source fitted(InputNode input, Source source) {
        Set<String> digits = input.schema().fields().stream()
                .flatMap(field -> field.type().keptDigits().stream().map(KeptDigits::field))
                .collect(Collectors.toSet());
        for (Field field : input.schema().fields()) {
            FieldType type = source.schema().find(field.name()).map(Field::type).orElse(null);
            if (type == null && !digits.contains(field.name())) {
                throw new InvalidPipelineException("the rows given for '" + input.name() + "' have no field '"
                        + field.name() + "': give them the fields " + input.schema());
            }
            if (type != null && field.type().isMasked() && type.kind() != FieldType.Kind.STRING) {
                throw new InvalidPipelineException("the rows given for '" + input.name() + "' have the masked field '"
                        + field.name() + "' as " + type + ": declare it STRING MASKED");
            }
        }
        try {
            Source table = source instanceof PartitionedSource partitioned ? partitioned.asTable() : source;
            // Equal schemas may keep other digits.
            return table.schema().equals(input.schema()) && !input.schema().hasMaskedFields()
                    ? table
                    : new ByName(table, input.schema(), FlatRow.allocate(table.schema(), FlatRow.MAX_BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Gives a source's rows another schema. A value that doesn't fit its field makes the row unreadable. */
    private record ByName(Source source, Schema schema, FlatRow read) implements Source {
        @Override
        public boolean next(RowWriter row) throws IOException {
            if (!source.next(read.clear())) {
                return false;
            }
            schema.fields()
                    .forEach(field ->
                            read.schema().find(field.name()).ifPresent(from -> row.setValue(field, read.value(from))));
            return true;
        }

        @Override
        public long position() {
            return source.position();
        }

        @Override
        public String describe(long position) {
            return source.describe(position);
        }

        @Override
        public void open() throws IOException {
            source.open();
        }

        @Override
        public void close() throws IOException {
            source.close();
        }
    }
}
