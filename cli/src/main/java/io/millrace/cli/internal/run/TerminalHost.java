package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.host.PipelineHost;
import io.millrace.pipelines.internal.host.RecordedRun;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The command as a pipeline's host: any file, standard input, and standard output for rows with no target. */
public class TerminalHost implements PipelineHost {
    private final Terminal terminal;
    private final PathResolver places;
    private final Setup setup;

    /**
     * What the command's options say for every pipeline.
     *
     * @param schemasWillDo whether a query's input that has a schema and no file is left unread
     */
    public record Setup(
            ReadFlags reading,
            ResultOptions results,
            QueryTuning tuning,
            List<Path> filesInUse,
            boolean schemasWillDo,
            boolean isJournaled,
            RecordedRun recorded) {
        /** With no journal and no options for the results. */
        public static Setup of(ReadFlags reading, List<Path> geoIp) {
            return new Setup(
                    reading,
                    new ResultOptions(),
                    QueryTuning.PLAIN.withGeoIp(GeoIpFiles.of(geoIp)),
                    List.of(),
                    false,
                    false,
                    new RecordedRun(Optional.empty()));
        }
    }

    public TerminalHost(Terminal terminal, PathResolver places, Setup setup) {
        this.terminal = terminal;
        this.places = places;
        this.setup = setup;
    }

    @Override
    public PathResolver places() {
        return places;
    }

    @Override
    public Source source(Opening given, Flow flow) throws IOException {
        List<FlowNode> all = flow.nodesOf(FlowNode.Kind.SOURCE);
        Opening opening = given.with(setup.reading.addTo(given.settings(), all.size() == 1));
        SourceFactory sources = new SourceFactory(places, setup.reading.maxRowBytes());
        Optional<Schema> recorded = setup.recorded.schemaOf(opening.id());
        if (!opening.settings().is("path", "-")) {
            return sources.open(opening, recorded);
        }
        if (all.stream().filter(node -> node.settings().is("path", "-")).count() > 1) {
            throw new UsageException("two sources would read standard input: give one of them a file");
        }
        if (terminal.inIsTerminal()) {
            terminal.say("millrace: reading rows from the keyboard; Ctrl-D ends them");
        }
        return sources.open(opening, recorded, terminal.in(), "standard input");
    }

    @Override
    public InputBinding input(Opening opening, Flow flow) throws IOException {
        Optional<Schema> declared = SourceFactory.declared(opening);
        return setup.schemasWillDo
                        && declared.isPresent()
                        && opening.settings().value("path").orElse("-").equals("-")
                ? new InputBinding(declared.get(), null, null, opening.isTable())
                : PipelineHost.super.input(opening, flow);
    }

    @Override
    public Sink results(String id, boolean isPlainText) {
        return isPlainText ? setup.results.lines(terminal) : setup.results.standardOutput(terminal);
    }

    @Override
    public boolean goesOnWith(List<String> queries) {
        return setup.recorded.hasRun(queries);
    }

    @Override
    public void checkTarget(NodeSettings settings) {
        if (setup.isJournaled) {
            PipelineHost.refuseAppending(settings, "a journaled run");
        }
    }

    @Override
    public Wording wording() {
        return CommandWording.INSTANCE;
    }

    @Override
    public void warn(String message) {
        terminal.warn(message);
    }

    @Override
    public boolean guardsFormulas() {
        return setup.results.guardsFormulas();
    }

    @Override
    public QueryTuning tuning() {
        return setup.recorded.continuing(setup.tuning);
    }

    @Override
    public List<Path> filesInUse() {
        return setup.filesInUse;
    }

    @Override
    public String deadLetterOption() {
        return "--dead-letter FILE";
    }
}
