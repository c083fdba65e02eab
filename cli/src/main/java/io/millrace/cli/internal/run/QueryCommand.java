package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.GeoIpFlags;
import io.millrace.cli.internal.options.InputOptions;
import io.millrace.cli.internal.options.JobFlags;
import io.millrace.cli.internal.options.OutputOptions;
import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.options.ServerFlags;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.file.PipelineFileWording;
import io.millrace.pipelines.internal.host.RecordedRun;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.QueryTuning;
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
    private final ReadFlags reading = new ReadFlags();

    @Mixin
    private final OutputOptions output = new OutputOptions();

    @Mixin
    final ServerFlags servers = new ServerFlags();

    @Mixin
    private final GeoIpFlags geoIp = new GeoIpFlags();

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
        JobOptions options = servers.addTo(threads.staged().maxRowBytes(reading.maxRowBytes()));
        return input.pipelineFile().isEmpty()
                ? options
                : options.wording(new PipelineFileWording(CommandWording.INSTANCE));
    }

    /** The pipelines that the options describe, for a job with these options. */
    final RunScript script(JobOptions options, boolean schemasWillDo) {
        QueryTuning tuning = UsageException.wording(
                () -> (rowsPerSecond == null ? QueryTuning.PLAIN : QueryTuning.PLAIN.withRate(rowsPerSecond))
                        .withPartitions(partitions)
                        .withGeoIp(GeoIpFiles.of(geoIp.paths())));
        TerminalHost.Setup setup = new TerminalHost.Setup(
                reading,
                output.results,
                tuning,
                input.files(),
                schemasWillDo,
                options.journalFolder().isPresent(),
                RecordedRun.of(options));
        return new RunScript(
                new PipeSession(terminal, servers.places().servers(), setup), input, servers, output, setup);
    }
}
