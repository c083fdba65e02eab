package io.millrace.cli.internal;

import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.ringbuffer.WaitStrategy;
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

    @Option(
            names = "--pin",
            paramLabel = "CPUS",
            description = "Pin the stages' threads to these CPUs, in order: 1, or 2,4-6.")
    private @Nullable String cpus;

    @Option(
            names = "--wait",
            paramLabel = "STRATEGY",
            description = "How an idle stage waits: blocking (default), sleeping, yielding or spinning.")
    private String waitStrategy = "blocking";

    @Option(
            names = "--state-limit",
            paramLabel = "SIZE",
            description = "The most off-heap memory for state. Default: 1g.")
    private String stateLimit = "1g";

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
        JobOptions options = JobOptions.staged()
                .waitStrategy(Choices.oneOf("--wait", waitStrategy, WaitStrategy.class))
                .stateLimitBytes(Choices.bytes("--state-limit", stateLimit))
                .maxRowBytes(reading.maxRowBytes());
        return cpus == null ? options : options.pinnedTo(Choices.cpus(cpus));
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
