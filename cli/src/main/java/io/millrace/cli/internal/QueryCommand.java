package io.millrace.cli.internal;

import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the verbs that take a query share: their options, and the pipeline that those describe. */
abstract class QueryCommand implements Callable<Integer> {
    final Terminal terminal;

    @Mixin
    final InputOptions input = new InputOptions();

    @Mixin
    final ReadFlags reading = new ReadFlags();

    @Mixin
    final OutputOptions output = new OutputOptions();

    @Mixin
    private final JobFlags threads = new JobFlags();

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "Share each keyed step's keys out among N threads. Default: 1.")
    private int partitions = 1;

    @Option(names = "--rate", paramLabel = "N", description = "Read at most N rows a second.")
    private @Nullable Double rowsPerSecond;

    QueryCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    final JobOptions jobOptions() {
        return threads.staged().maxRowBytes(reading.maxRowBytes());
    }

    /** The pipeline around the query. */
    final Pipeline pipeline(Sql query, Inputs inputs) {
        Pipeline pipeline = Pipeline.named("query").onBadRow(output.failurePolicy(terminal));
        Query tuned = tuned(query.query());
        output.lateRows()
                .map(tuned::lateRowsTo)
                .orElse(tuned)
                .addTo(pipeline, inputs)
                .to(query.sinkName("output"), output.results(terminal));
        return pipeline;
    }

    private Query tuned(Query query) {
        try {
            return (rowsPerSecond == null ? query : query.rateLimit(rowsPerSecond)).partitions(partitions);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
