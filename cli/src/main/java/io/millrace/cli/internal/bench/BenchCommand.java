package io.millrace.cli.internal.bench;

import io.millrace.cli.internal.options.InputOptions;
import io.millrace.cli.internal.options.JobFlags;
import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.run.TerminalHost;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ScratchFolder;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.InputMetrics;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.query.internal.script.InputBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code millrace bench}. */
@Command(name = "bench", description = "Measure a query's throughput and latency on your own rows.")
public final class BenchCommand implements Callable<Integer> {
    private static final long MAX_MEMORY_BYTES = 1 << 30;
    private static final long JOURNAL_BYTES = 1 << 30;
    private static final long MAX_RATE = 1_000_000_000;
    private static final int MAX_RATES = 20;
    private static final Duration MAX_DURATION = Duration.ofHours(1);

    private final Terminal terminal;

    @Mixin
    private final InputOptions input = new InputOptions();

    @Mixin
    private final ReadFlags reading = new ReadFlags();

    @Option(
            names = "--rate",
            paramLabel = "N",
            split = ",",
            description = "The rows a second at which to measure latency. Default: 100000,1000000.")
    private List<Long> rates = List.of(100_000L, 1_000_000L);

    @Option(names = "--duration", paramLabel = "DURATION", description = "The time to take in all. Default: 10s.")
    private String duration = "10s";

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "How much of the input to hold and use, up to 1g. Default: 64m.")
    private String memory = "64m";

    @Option(names = "--inline", description = "Run the query on the sending thread, with no ring.")
    private boolean inline;

    @Mixin
    private final JobFlags threads = new JobFlags();

    @Option(
            names = "--journal",
            paramLabel = "DIR",
            description = "Journal the rows, to a temporary folder of about 1g at most that is made in DIR.")
    private @Nullable Path journalParent;

    @Option(
            names = "--durability",
            paramLabel = "process|power",
            description = "What that journal survives: a killed process (default), or a power loss too.")
    private @Nullable String durability;

    @Option(names = "--json", description = "Print the report as one line of JSON.")
    private boolean json;

    /** Whether a signal has closed the job. */
    private volatile boolean interrupted;

    public BenchCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        SourcedText sql = input.sql();
        Bench bench = new Bench(checkedRates(checkedDuration()), checkedDuration());
        int memoryBytes = checkedMemory();
        checkJournal();
        Map<String, NodeSettings> inputs = input.inputs(sql, false);
        JobOptions options = jobOptions(inputs.values().stream().anyMatch(settings -> settings.flag("table")));
        Map<String, Source> sources = new HashMap<>();
        try {
            CompiledFlow compiled =
                    ParsedPipeline.ofQuery("bench", sql, inputs, Map.of()).open(new BenchHost(sources));
            Pipeline pipeline = compiled.pipeline().onBadRow(FailurePolicy.drop());
            PipelineGraph graph = pipeline.graph();
            List<RecordedRows.Stream> streams = new ArrayList<>();
            for (PipelineStep stream : graph.steps()) {
                if (stream.role() == PipelineStep.Role.INPUT && stream.source() == null) {
                    if (stream.computesTime()) {
                        throw new UsageException(
                                "the time of '" + stream.name()
                                        + "' is computed, so bench can't move it on for each lap: write the time to a field with run, and measure on that file");
                    }
                    bench.watch(graph, stream);
                    streams.add(new RecordedRows.Stream(
                            stream.name(),
                            Objects.requireNonNull(sources.get(stream.name())),
                            stream.eventTime().orElse(null)));
                }
            }
            RecordedRows tape = record(streams, memoryBytes);
            report(measure(bench, pipeline, options, tape), tape);
        } finally {
            for (Source source : sources.values()) {
                source.close();
            }
        }
        return ExitCodes.SUCCESS;
    }

    private JobOptions jobOptions(boolean hasTables) {
        if (reading.follows()) {
            throw new UsageException(
                    "bench reads its input before it starts, so it can't follow one: leave --follow out");
        }
        // A table is read by a thread of its own.
        JobOptions options = inline
                ? threads.inline()
                : hasTables ? threads.staged() : threads.staged().singleProducer();
        return options.maxRowBytes(reading.maxRowBytes());
    }

    private RecordedRows record(List<RecordedRows.Stream> streams, int memoryBytes) throws IOException {
        RecordedRows tape = RecordedRows.record(streams, memoryBytes, reading.maxRowBytes());
        if (tape.playableRows() < Bench.MIN_ROWS) {
            throw new IOException("the input's rows are too far apart in time: only " + tape.playableRows()
                    + " can be sent before the year 2261, and bench needs " + Bench.MIN_ROWS
                    + ". Give it more rows, or remove any whose time is wild");
        }
        tape.firstBad()
                .ifPresent(first -> terminal.warn("left out " + tape.badRows()
                        + (tape.badRows() == 1 ? " bad row: " : " bad rows. The first: ") + first));
        if (!tape.isWhole()) {
            terminal.warn("only the first " + tape.rows() + " rows fit in " + memory + ": --memory takes in more");
        }
        if (terminal.errIsTerminal()) {
            terminal.say("millrace: measuring for " + duration);
        }
        return tape;
    }

    private BenchReport measure(Bench bench, Pipeline pipeline, JobOptions options, RecordedRows tape)
            throws IOException {
        if (journalParent == null) {
            return measure(bench, pipeline.start(options), tape);
        }
        try (ScratchFolder folder = new ScratchFolder(journalParent, "millrace-bench-")) {
            JournalOptions journal = JournalOptions.in(folder.path().resolve("journal"));
            Job job = pipeline.start(options.journal(
                    durability == null
                            ? journal
                            : journal.durability(OptionValues.durability("--durability", durability))));
            folder.beforeRemoval(() -> stop(job));
            return measure(bench, job, tape);
        }
    }

    private BenchReport measure(Bench bench, Job job, RecordedRows tape) throws IOException {
        Optional<BenchReport> report = bench.run(job, tape, maxRows(tape), threads.waitStrategy(), threads.firstCpu());
        if (report.isEmpty() && interrupted) {
            throw new IOException("stopped before the measuring was done");
        }
        return report.orElseThrow(() ->
                new UsageException("the query ends at its LIMIT, and bench needs one that goes on: leave LIMIT out"));
    }

    private void stop(Job job) {
        interrupted = true;
        try {
            job.close();
        } catch (JobFailedException reported) {
            // The thread that measures reports it.
        }
    }

    private long maxRows(RecordedRows tape) {
        long journalRows = Math.max(Bench.MIN_ROWS, JOURNAL_BYTES / (tape.lengthBytes() / tape.rows()));
        return journalParent == null ? tape.playableRows() : Math.min(tape.playableRows(), journalRows);
    }

    private void report(BenchReport report, RecordedRows tape) throws IOException {
        if (report.throughput().wasCutShort() && maxRows(tape) == tape.playableRows()) {
            terminal.warn("event time would have passed the year 2261, so at most " + tape.playableRows()
                    + " rows were sent. Under some millions, the figures are those of a job that is not yet warm");
        }
        if (report.throughput().events() < tape.rows()) {
            terminal.warn("the throughput is of only " + report.throughput().events() + " of the " + tape.rows()
                    + " rows: a longer --duration takes in all");
        }
        if (report.total(InputMetrics::late) > 0) {
            terminal.warn("late rows cost less than others, so the figures flatter the query by their share:"
                    + " allow for the input's disorder with MAXOUTOFORDERNESS");
        }
        if (report.total(InputMetrics::bad) + report.metrics().badResults() > 0) {
            terminal.warn(
                    "bad rows were dropped, and their cost is in the figures: 'millrace run' says why they are bad");
        }
        ReportText text = new ReportText(report, tape, describeJob());
        terminal.print(json ? text.json() : text.table());
    }

    private String describeJob() {
        String pinned = threads.firstCpu().isEmpty()
                ? ""
                : " on CPU " + threads.firstCpu().getAsInt();
        return (inline ? "inline" : "staged, " + threads.waitStrategy().name().toLowerCase(Locale.ROOT) + pinned)
                + (journalParent == null
                        ? ", no journal"
                        : ", journal of durability "
                                + (durability == null ? "process" : durability.toLowerCase(Locale.ROOT)));
    }

    private List<Long> checkedRates(Duration length) {
        for (long rate : rates) {
            if (rate < 1 || rate > MAX_RATE) {
                throw new UsageException("--rate can't be " + rate + ": give 1 to " + MAX_RATE + " rows a second");
            }
        }
        if (rates.isEmpty() || rates.size() > MAX_RATES) {
            throw new UsageException("--rate has " + rates.size() + " rates: give 1 to " + MAX_RATES);
        }
        long minRate = Bench.minRate(length, rates.size());
        if (Collections.min(rates) < minRate) {
            throw new UsageException("a rate of " + Collections.min(rates) + " gives too few rows to time in "
                    + duration + ": give a --rate of at least " + minRate + ", or a longer --duration");
        }
        return rates;
    }

    private Duration checkedDuration() {
        Duration length = OptionValues.duration("--duration", duration);
        if (length.isNegative() || length.isZero() || length.compareTo(MAX_DURATION) > 0) {
            throw new UsageException("--duration can't be '" + duration + "': give more than 0, and at most 1h");
        }
        return length;
    }

    private int checkedMemory() {
        long bytes = OptionValues.bytes("--memory", memory);
        if (bytes == 0 || bytes > MAX_MEMORY_BYTES) {
            throw new UsageException("--memory can't be '" + memory + "': give more than 0, and at most 1g");
        }
        return (int) bytes;
    }

    private void checkJournal() {
        if (journalParent == null) {
            if (durability != null) {
                throw new UsageException("--durability is for a run with a journal: add --journal DIR");
            }
        } else if (!Files.isDirectory(journalParent)
                || !Files.isWritable(journalParent)
                || JournalReader.of(journalParent).exists()) {
            throw new UsageException("--journal can't be " + journalParent + ", which is "
                    + (JournalReader.of(journalParent).exists() ? "a journal" : "not a folder that can be written")
                    + ": bench makes its own temporary journal, so name a folder on the disk to measure, such as .");
        }
    }

    /** Opens each input, and leaves the streams for the benchmark to feed. */
    private final class BenchHost extends TerminalHost {
        private final Map<String, Source> sources;

        BenchHost(Map<String, Source> sources) {
            super(
                    terminal,
                    new PathResolver(Path.of(""), NamedServers.NONE),
                    TerminalHost.Setup.of(reading, List.of()));
            this.sources = sources;
        }

        @Override
        public InputBinding input(Opening opening, Flow flow) throws IOException {
            if (!opening.settings().isFile()) {
                throw new UsageException(
                        "this verb reads files: save '" + opening.id() + "' to one with 'millrace run' first");
            }
            Source source = source(opening, flow);
            sources.put(opening.id(), source);
            return new InputBinding(source.schema(), opening.isTable() ? source : null, null, opening.isTable());
        }

        @Override
        public Sink results(String id, boolean isPlainText) {
            return row -> {};
        }
    }
}
