package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.JournalFlags;
import io.millrace.cli.internal.options.OutputOptions;
import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.ConnectorEndpoints;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.endpoint.SourceFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.script.QueryTuning;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The ends of a flow that the command runs: any file, standard input, and standard output for rows with no target. */
final class TerminalEndpoints extends ConnectorEndpoints {
    private final Terminal terminal;
    private final Setup setup;

    /**
     * What the command's options say for every flow.
     *
     * @param reading the settings of a source that has none of its own
     * @param recorded the pipeline that the run's journal last had
     */
    record Setup(
            NodeSettings reading,
            int maxRowBytes,
            ResultOptions results,
            QueryTuning tuning,
            boolean isJournaled,
            Optional<PipelineDescription> recorded) {
        static final Setup PLAIN = new Setup(
                NodeSettings.NONE,
                new ReadFlags().maxRowBytes(),
                new ResultOptions(),
                QueryTuning.PLAIN,
                false,
                Optional.empty());
    }

    TerminalEndpoints(Flow flow, Terminal terminal, PathResolver places, Setup setup) {
        super(
                flow,
                new SourceFactory(places, setup.maxRowBytes),
                new SinkFactory(places, setup.results.writeOptions()));
        this.terminal = terminal;
        this.setup = setup;
    }

    @Override
    public Source source(Opening opening) throws IOException {
        NodeSettings settings = opening.settings();
        if (settings.is("path", "-")
                && flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                                .filter(node -> node.settings().is("path", "-"))
                                .count()
                        > 1) {
            throw new UsageException("two sources would read standard input: give one of them a file");
        }
        boolean alone = flow.nodesOf(FlowNode.Kind.SOURCE).size() == 1;
        return ReadFlags.open(
                sources,
                opening.with(settings.over(ReadFlags.forSource(setup.reading, settings, alone))),
                terminal,
                JournalFlags.schemaOf(setup.recorded, opening.id()));
    }

    @Override
    public boolean goesOnWith(List<String> queries) {
        return JournalFlags.hasRun(setup.recorded, queries);
    }

    @Override
    protected Sink shown(NodeSettings settings) {
        return settings.flag("plain") ? setup.results.lines(terminal) : setup.results.standardOutput(terminal);
    }

    @Override
    protected void checkTarget(NodeSettings settings) {
        if (setup.isJournaled && settings.flag("append") && !settings.isTopic()) {
            throw new UsageException(
                    "a journaled run writes its file exactly once, and so from its start: write > for >>");
        }
    }

    @Override
    protected FailurePolicy dropping() {
        return OutputOptions.dropping(terminal);
    }
}
