package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.GeoIpFlags;
import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.options.SqlQuery;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.engine.Delivery;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Replay;
import io.millrace.engine.ReplayResult;
import io.millrace.engine.RowStream;
import io.millrace.engine.RuleChange;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.QueryFiles;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace replay}. */
@Command(
        name = "replay",
        description =
                "Play a journal: give its outputs again, verify them, or back-test another query. It only reads, even while the job runs.")
public final class ReplayCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "DIR", description = "The journal's folder.")
    private Path folder = Path.of("");

    @Mixin
    private final RangeOptions range = new RangeOptions();

    @Option(
            names = "--speed",
            paramLabel = "FACTOR",
            description = "Keep the recorded pacing, so many times as fast: 1x, 10x. Default: none.")
    private @Nullable String speed;

    @Option(
            names = "--verify",
            description = "Print no rows, and hold them to the live run's digests. Exit 1 where they differ.")
    private boolean verifies;

    @Option(names = "--query", paramLabel = "SQL", description = "Back-test this query on the recorded input.")
    private @Nullable String query;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Back-test the query in this UTF-8 file.")
    private @Nullable Path queryFile;

    @Option(
            names = "--back-test",
            paramLabel = "CLASS",
            description = "Back-test this Java pipeline, named as for --pipeline.")
    private @Nullable String otherClass;

    @Option(
            names = "--diff",
            description = "Show only the rows that the back-test gains and loses, and then each rule's hits.")
    private boolean diffs;

    @Mixin
    private final PipelineOptions pipelines = new PipelineOptions();

    @Mixin
    private final TableOptions tables = new TableOptions();

    @Option(names = "--sink", paramLabel = "NAME", description = "Show only this sink's rows.")
    private @Nullable String onlySink;

    @Option(names = "--ids", description = "Put each row's id, sequence and revision before it.")
    private boolean showsIds;

    @Mixin
    private final GeoIpFlags geoIp = new GeoIpFlags();

    @Mixin
    private final ResultOptions output = new ResultOptions();

    private @Nullable SqlQuery parsed;

    /** @param results null for a pipeline in Java */
    private record BackTest(
            Replay replay, Pipeline pipeline, @Nullable Schema results) {}

    public ReplayCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws Exception {
        if (queryFile != null && query != null) {
            throw new UsageException("--query and -f each give the query: give one of them");
        }
        query = queryFile == null ? query : QueryFiles.read(queryFile);
        checkUsage();
        JournalReader journal = JournalReader.of(folder);
        List<PipelineDescription> history =
                journal.versions().stream().map(JournalReader.Version::pipeline).toList();
        Replay replay = range.narrow(Replay.of(folder));
        replay = speed == null ? replay : replay.speed(OptionValues.factor("--speed", speed));
        if (verifies) {
            return verify(replay, pipelines.recorded(journal));
        }
        List<PipelineDescription.Port> sinks =
                history.stream().flatMap(pipeline -> pipeline.sinks().stream()).toList();
        List<String> names =
                sinks.stream().map(PipelineDescription.Port::name).distinct().toList();
        if (onlySink != null && otherClass == null && !names.contains(onlySink)) {
            throw new UsageException(
                    "the journal has no sink '" + onlySink + "'. " + Suggestions.hint(onlySink, names, "sinks"));
        }
        BackTest test = backTest(replay, history, names);
        Pipeline other = test == null ? null : test.pipeline;
        replay = test == null ? replay : test.replay;
        boolean namesSinks = onlySink == null && query == null && names.size() > 1;
        MutableLong printed = new MutableLong();
        ReplayResult result;
        try (EntryPrinter printer = new EntryPrinter(output, terminal, columns(namesSinks), folder);
                ProgressLine line = new ProgressLine(terminal, output.file().isEmpty() && !diffs, System::nanoTime)) {
            Function<String, Replay.Listener> printing = change -> (sink, row, delivery) -> {
                if (onlySink == null || onlySink.equals(sink)) {
                    line.closeBeforeRows();
                    printed.increment();
                    printer.print(row, values(change, namesSinks ? sink : null, delivery));
                }
            };
            replay = replay.onProgress((sequence, last) -> {
                printer.flush();
                line.at(sequence, last);
            });
            result = other == null
                    ? replay.run(printing.apply(""), pipelines.recorded(journal))
                    : diffs
                            ? replay.diff(
                                    other,
                                    printing.apply("gained"),
                                    printing.apply("lost"),
                                    pipelines.recorded(journal))
                            : replay.backTest(other, printing.apply(""));
            Optional<Schema> heading = test != null && test.results != null
                    ? Optional.of(test.results)
                    : sinks.stream()
                            .filter(sink -> onlySink == null || onlySink.equals(sink.name()))
                            .map(PipelineDescription.Port::schema)
                            .reduce((earlier, later) -> later);
            if (heading.isPresent()) {
                printer.openIfEmpty(heading.get());
            }
        }
        terminal.say(stretch(result) + ": " + printed.get() + (printed.get() == 1 ? " row" : " rows")
                + (diffs ? " gained or lost" : ""));
        tellOfRules(result.ruleChanges());
        return ExitCodes.SUCCESS;
    }

    private void tellOfRules(List<RuleChange> rules) {
        if (!rules.isEmpty()) {
            terminal.say(new TextTable(List.of("rule", "recorded", "back-test", "gained", "lost"), column -> column > 0)
                    .lines(rules.stream()
                            .map(rule -> List.of(
                                    rule.name(),
                                    rule.presence() == RuleChange.Presence.ADDED
                                            ? "(added)"
                                            : String.valueOf(rule.recordedHits()),
                                    rule.presence() == RuleChange.Presence.REMOVED
                                            ? "(removed)"
                                            : String.valueOf(rule.hits()),
                                    String.valueOf(rule.gained()),
                                    String.valueOf(rule.lost())))
                            .toList())
                    .stripTrailing());
        }
    }

    private void checkUsage() {
        if (query == null && otherClass == null && !tables.isEmpty()) {
            throw new UsageException(
                    "a replay reads the journal's own tables: leave --table and --schema out, or back-test with --query SQL or --back-test CLASS");
        }
        if (query == null && !geoIp.paths().isEmpty()) {
            throw new UsageException(
                    "a replay reads the journal's copies of its MaxMind files: leave --geoip out, or back-test another file with --query");
        }
        if (query != null && otherClass != null) {
            throw new UsageException("--query and --back-test each name the pipeline to try: give one of them");
        }
        if (verifies
                && (query != null
                        || otherClass != null
                        || diffs
                        || output.file().isPresent()
                        || onlySink != null)) {
            throw new UsageException(
                    "--verify holds all of the recorded pipeline to its own run, and prints no rows: leave --query, --back-test, --diff, --sink and --output out");
        }
        if (diffs && query == null && otherClass == null) {
            throw new UsageException(
                    "--diff needs a pipeline to hold against the recorded one: give --query SQL or --back-test CLASS");
        }
    }

    private int verify(Replay replay, Pipeline[] recorded) {
        ReplayResult result;
        try (ProgressLine line = new ProgressLine(terminal, false, System::nanoTime)) {
            result = replay.onProgress(line).verify(recorded);
        }
        if (result.difference().isPresent()) {
            terminal.say("millrace: " + result.difference().get()
                    + ". Look for a function that reads a clock, a random source or a field of its own");
            return ExitCodes.FAILED;
        }
        terminal.say(stretch(result) + ": " + (result.rows() - result.uncheckedRows()) + " rows match the live run"
                + (result.uncheckedRows() == 0
                        ? ""
                        : "; " + result.uncheckedRows() + " more came after its last digest, and can't be checked"));
        return ExitCodes.SUCCESS;
    }

    private @Nullable BackTest backTest(Replay replay, List<PipelineDescription> history, List<String> sinks)
            throws IOException {
        Replay withTables = replay;
        if (otherClass != null) {
            Pipeline pipeline = pipelines.other(otherClass);
            for (Map.Entry<String, Source> table :
                    tables.open(pipeline, terminal).entrySet()) {
                withTables = withTables.table(table.getKey(), table.getValue());
            }
            return new BackTest(withTables, pipeline, null);
        }
        if (query == null) {
            return null;
        }
        if (diffs && onlySink == null && sinks.size() > 1) {
            throw new UsageException("the recorded pipeline has the sinks " + sinks
                    + ": pick the one to hold the query against with --sink");
        }
        Map<InputDeclaration, InputBinding> given = tables.open(sql(), inputsOf(history), terminal);
        for (InputDeclaration table : given.keySet()) {
            withTables = withTables.table(table.name());
        }
        Pipeline pipeline = Pipeline.named("query");
        RowStream results =
                sql().addTo(pipeline, tuning(history), PipelineOptions.inputs(sql(), inputsOf(history), given));
        results.to(
                onlySink != null ? onlySink : sinks.size() == 1 ? sinks.get(0) : sql().sinkName(sql().first()),
                row -> {});
        return new BackTest(withTables, pipeline, results.schema());
    }

    /** Unless it is given others, a back-test looks addresses up in the files of the last version. */
    private QueryTuning tuning(List<PipelineDescription> history) {
        return QueryTuning.PLAIN.withGeoIp(
                geoIp.paths().isEmpty() && !history.isEmpty()
                        ? GeoIpFiles.recorded(JournalReader.of(folder).filesOf(history.get(history.size() - 1)))
                        : GeoIpFiles.of(geoIp.paths()));
    }

    private SqlQuery sql() throws IOException {
        if (parsed == null) {
            try {
                parsed = SqlQuery.parse(Objects.requireNonNull(query));
            } catch (UsageException wrong) {
                throw JournalReader.of(folder).maskKeyCheck().isPresent() ? wrong.withoutLiterals() : wrong;
            }
        }
        return parsed;
    }

    /** Each input as it was last. */
    private static Collection<PipelineDescription.Input> inputsOf(List<PipelineDescription> history) {
        Map<String, PipelineDescription.Input> inputs = new LinkedHashMap<>();
        history.forEach(pipeline -> pipeline.inputs().forEach(input -> inputs.put(input.name(), input)));
        return inputs.values();
    }

    private Map<String, FieldType> columns(boolean namesSinks) {
        Map<String, FieldType> columns = new LinkedHashMap<>();
        if (diffs) {
            columns.put("change", FieldType.STRING);
        }
        if (namesSinks) {
            columns.put("sink", FieldType.STRING);
        }
        if (showsIds) {
            Stream.of("id", "sequence", "revision").forEach(name -> columns.put(name, FieldType.BIGINT));
        }
        return columns;
    }

    private List<Object> values(String change, @Nullable String sink, Delivery delivery) {
        List<Object> values = new ArrayList<>();
        if (diffs) {
            values.add(change);
        }
        if (sink != null) {
            values.add(sink);
        }
        if (showsIds) {
            values.addAll(List.of(delivery.id(), delivery.sequence(), (long) delivery.revision()));
        }
        return values;
    }

    private static String stretch(ReplayResult result) {
        return result.lastSequence() < result.firstSequence()
                ? "no entries"
                : "sequences " + result.firstSequence() + " to " + result.lastSequence();
    }
}
