package io.millrace.cli.internal.run;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.Fault;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.pipe.PipeEnvironment;
import io.millrace.pipelines.internal.pipe.PipeFlow;
import io.millrace.pipelines.internal.pipe.PipeParser;
import io.millrace.pipelines.internal.pipe.PipeSyntax;
import io.millrace.pipelines.internal.pipe.Variables;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Turns pipes, queries and pipeline files into pipelines whose results go to the terminal, and keeps the working folder and the variables from
 * one statement to the next. What is wrong with a text throws {@link UsageException}, with its place, and a source that can't be read throws
 * {@link IOException}. One thread at a time owns it.
 */
public final class PipeSession {
    private final Terminal terminal;
    private final TerminalEndpoints.Setup setup;
    private PathResolver places;
    private Variables variables = Variables.NONE;

    public PipeSession(Terminal terminal, NamedServers servers) {
        this(terminal, servers, TerminalEndpoints.Setup.PLAIN);
    }

    PipeSession(Terminal terminal, NamedServers servers, TerminalEndpoints.Setup setup) {
        this.terminal = terminal;
        this.setup = setup;
        this.places = new PathResolver(Path.of(""), servers);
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

    /** The statements of some pipes. Any word may be a command here, so a shell can have its own. {@link PipeParser} tells whether text is unfinished. */
    public static List<PipeSyntax.Pipe> parse(String document) {
        return placing(document, () -> PipeParser.parse(SourcedText.whole(document)));
    }

    /** Carries out a statement of a document, if it is a {@code let}, and says whether it was. */
    public boolean let(String document, PipeSyntax.Pipe pipe) {
        boolean isLet = Variables.isLet(pipe);
        variables = isLet ? placing(document, () -> variables.after(pipe)) : variables;
        return isLet;
    }

    public Flow flowOf(String document, PipeSyntax.Pipe pipe) {
        return flowOf(document, pipe, Map.of(), NodeSettings.NONE);
    }

    /** The flow of a query, in which FROM names a variable or a path. */
    public Flow flowOfSql(String sql) {
        return new Flow(
                "query",
                placing(sql, () -> PipeFlow.ofSql(SourcedText.whole(sql), around(Map.of(), NodeSettings.NONE))),
                NodeSettings.NONE);
    }

    /** Opens the sources of a document's flow, and checks it. Its warnings go to the terminal, now and while it runs. */
    public CompiledFlow compile(String document, Flow flow) throws IOException {
        return compile(document, flow, new ProblemCollector(), false);
    }

    /** The fields that a flow gives, if it has no error. It prints nothing, and waits for no row. */
    public Optional<List<Field>> fieldsOf(Flow flow) throws IOException {
        if (flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .anyMatch(source -> source.settings().is("path", "-"))) {
            return Optional.empty();
        }
        CompiledFlow compiled = new TerminalEndpoints(flow.bounded(), terminal, places, setup)
                .compile(QueryTuning.PLAIN, new ProblemCollector());
        compiled.sources().close();
        List<String> last = flow.nodes().get(flow.nodes().size() - 1).inputs();
        return Optional.ofNullable(compiled.rows().get(last.get(0))).map(NodeOutput::fields);
    }

    Flow flowOf(String document, PipeSyntax.Pipe pipe, Map<String, NodeSettings> inputs, NodeSettings output) {
        return new Flow("pipe", placing(document, () -> PipeFlow.of(pipe, around(inputs, output))), NodeSettings.NONE);
    }

    /** The problems are those found so far. */
    CompiledFlow compile(String document, Flow flow, ProblemCollector problems, boolean namesNodes) throws IOException {
        CompiledFlow compiled = new TerminalEndpoints(flow, terminal, places, setup).compile(setup.tuning(), problems);
        List<Problem> errors = problems.all().stream().filter(Problem::isError).toList();
        if (errors.isEmpty()) {
            problems.passTo(warning -> terminal.warn(
                    namesNodes && !warning.node().isEmpty()
                            ? "node '" + warning.node() + "': " + warning.message()
                            : warning.message()));
            return compiled;
        }
        compiled.sources().close();
        String message = errors.stream()
                .map(error -> error.describe(document, namesNodes))
                .collect(Collectors.joining("\nmillrace: "));
        if (errors.stream().allMatch(error -> error.level() == Problem.Level.UNREADABLE)) {
            throw new IOException(Addresses.shown(message));
        }
        throw new UsageException(message);
    }

    private PipeEnvironment around(Map<String, NodeSettings> inputs, NodeSettings output) {
        return new PipeEnvironment(inputs, output, variables, places::resolve, true);
    }

    private static <T> T placing(String document, Supplier<T> work) {
        try {
            return work.get();
        } catch (Fault fault) {
            throw new UsageException(Problem.of("", "", fault).describe(document, false));
        }
    }
}
