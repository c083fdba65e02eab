package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.InputOptions;
import io.millrace.cli.internal.options.JobFlags;
import io.millrace.cli.internal.options.NamedInput;
import io.millrace.cli.internal.options.OutputOptions;
import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.options.ServerFlags;
import io.millrace.cli.internal.options.SqlQuery;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Optional;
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
    final ServerFlags servers = new ServerFlags();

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
        return servers.addTo(threads.staged().maxRowBytes(reading.maxRowBytes()));
    }

    final Source open(NamedInput named, boolean alone, Optional<Schema> recorded) throws IOException {
        NodeSettings common = reading.settings().over(servers.ofInput(named.name()));
        return ReadFlags.open(
                new SourceFactory(servers.places(), reading.maxRowBytes()),
                named.opening(common, alone, terminal),
                terminal,
                recorded);
    }

    /** For pipes and pipeline files. */
    final FlowScript flows(boolean isJournaled, Optional<PipelineDescription> recorded) {
        QueryTuning tuning = UsageException.wording(
                () -> (rowsPerSecond == null ? QueryTuning.PLAIN : QueryTuning.PLAIN.withRate(rowsPerSecond))
                        .withPartitions(partitions));
        TerminalEndpoints.Setup setup = new TerminalEndpoints.Setup(
                reading.settings(), reading.maxRowBytes(), output.results, tuning, isJournaled, recorded);
        return new FlowScript(
                new PipeSession(terminal, servers.places().servers(), setup),
                input,
                output.target(servers),
                output.policy(),
                isJournaled);
    }

    /** The pipeline around the query. */
    final Pipeline pipeline(SqlQuery query, Inputs inputs) {
        Pipeline pipeline = Pipeline.named("query").onBadRow(output.failurePolicy(terminal, servers));
        Query tuned = tuned(query.query());
        RowStream results =
                output.lateRows(servers).map(tuned::lateRowsTo).orElse(tuned).addTo(pipeline, inputs);
        results.to(query.sinkName("output"), output.results(terminal, servers, results.schema()));
        return pipeline;
    }

    private Query tuned(Query query) {
        return UsageException.wording(
                () -> (rowsPerSecond == null ? query : query.rateLimit(rowsPerSecond)).partitions(partitions));
    }
}
