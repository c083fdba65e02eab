package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.ReadFlags;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.host.ParsedPipeline;
import io.millrace.pipelines.internal.pipe.PipeEnvironment;
import io.millrace.pipelines.internal.pipe.PipeFlow;
import io.millrace.pipelines.internal.pipe.PipeParser;
import io.millrace.pipelines.internal.pipe.PipeSyntax;
import io.millrace.pipelines.internal.pipe.Variables;
import io.millrace.row.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns pipes, queries and pipeline files into pipelines whose results go to the terminal, and keeps the working folder and the variables from
 * one statement to the next. What is wrong with a text throws {@link UsageException}, with its place, and a source that can't be read throws
 * {@link IOException}. One thread at a time owns it.
 */
public final class PipeSession {
    private final Terminal terminal;
    private final TerminalHost.Setup setup;
    private PathResolver places;
    private Variables variables = Variables.NONE;

    public PipeSession(Terminal terminal, NamedServers servers, List<Path> geoIp) {
        this(terminal, servers, TerminalHost.Setup.of(new ReadFlags(), geoIp));
    }

    PipeSession(Terminal terminal, NamedServers servers, TerminalHost.Setup setup) {
        this.terminal = terminal;
        this.setup = setup;
        this.places = new PathResolver(Path.of(""), servers);
    }

    /** A new session with the same options, which prints nothing. */
    public PipeSession silent() {
        return new PipeSession(Terminal.silent(), places.servers(), setup);
    }

    public PathResolver places() {
        return places;
    }

    public void changeFolder(String path) throws IOException {
        places = places.at(path);
    }

    public Variables variables() {
        return variables;
    }

    /** The statements of some pipes. Any word may be a command here, so a shell can have its own. */
    public static List<PipeSyntax.Pipe> parse(String document) {
        return ParsedPipeline.placing(() -> PipeParser.parse(SourcedText.whole(document)));
    }

    /** Carries out a statement, if it is a {@code let}, and says whether it was. */
    public boolean let(PipeSyntax.Pipe pipe) {
        boolean isLet = Variables.isLet(pipe);
        variables = isLet ? ParsedPipeline.placing(() -> variables.after(pipe)) : variables;
        return isLet;
    }

    public Flow flowOf(PipeSyntax.Pipe pipe) {
        return flowOf(pipe, Map.of(), NodeSettings.NONE);
    }

    /** The flow of a query, in which FROM names a variable or a path. */
    public Flow flowOfSql(String sql) {
        return new Flow(
                "query",
                ParsedPipeline.placing(
                        () -> PipeFlow.ofSql(SourcedText.whole(sql), around(Map.of(), NodeSettings.NONE))),
                NodeSettings.NONE);
    }

    /** Opens the sources of a flow, and checks it. Its warnings go to the terminal, now and while it runs. */
    public CompiledFlow compile(Flow flow) throws IOException {
        return open(ParsedPipeline.of(flow));
    }

    /** The fields that a flow gives, if it has no error. It prints nothing, and waits for no row. */
    public Optional<List<Field>> fieldsOf(Flow flow) throws IOException {
        if (flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .anyMatch(source -> source.settings().is("path", "-"))) {
            return Optional.empty();
        }
        CompiledFlow compiled = ParsedPipeline.of(flow.bounded()).compile(new TerminalHost(terminal, places, setup));
        compiled.sources().close();
        List<String> last = flow.nodes().get(flow.nodes().size() - 1).inputs();
        return Optional.ofNullable(compiled.rows().get(last.get(0))).map(NodeOutput::fields);
    }

    Flow flowOf(PipeSyntax.Pipe pipe, Map<String, NodeSettings> inputs, NodeSettings output) {
        return new Flow(
                "pipe", ParsedPipeline.placing(() -> PipeFlow.of(pipe, around(inputs, output))), NodeSettings.NONE);
    }

    CompiledFlow open(ParsedPipeline pipeline) throws IOException {
        return pipeline.open(new TerminalHost(terminal, places, setup));
    }

    private PipeEnvironment around(Map<String, NodeSettings> inputs, NodeSettings output) {
        return new PipeEnvironment(inputs, output, variables, places::resolve, true);
    }
}
