package io.millrace.pipelines.internal.host;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.pipelines.PipelineContext;
import io.millrace.pipelines.PipelineDefinition;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.file.PipelineFileWording;
import io.millrace.pipelines.internal.file.PipelineFiles;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.pipe.PipeEnvironment;
import io.millrace.pipelines.internal.pipe.PipeFlow;
import io.millrace.pipelines.internal.pipe.PipeParser;
import io.millrace.pipelines.internal.pipe.Variables;
import io.millrace.query.internal.redact.LiteralHider;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Wording;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A pipe, a query or a pipeline file, from which every host assembles its jobs.
 *
 * @param problems those of the text, to which {@link #compile} adds
 * @param isFile whether it is a pipeline file, whose author gave the nodes their ids
 */
public record ParsedPipeline(Flow flow, ProblemCollector problems, boolean isFile) implements PipelineDefinition {
    /** Of a flow that has been parsed without an error. */
    public static ParsedPipeline of(Flow flow) {
        return new ParsedPipeline(flow, new ProblemCollector(), false);
    }

    /** A pipeline file, whose errors are among its problems. */
    public static ParsedPipeline ofFile(String fileName, String document) {
        ProblemCollector problems = new ProblemCollector();
        return new ParsedPipeline(PipelineFiles.read(fileName, document, problems), problems, true);
    }

    /** One pipe, or SQL in which FROM names a path. */
    public static ParsedPipeline ofText(String text) {
        PipeEnvironment around = new PipeEnvironment(Map.of(), NodeSettings.NONE, Variables.NONE, path -> path, true);
        List<FlowNode> nodes = placing(() -> PipeFlow.ofText(SourcedText.whole(text), around));
        return of(new Flow(PipeParser.isPipe(text) ? "pipe" : "query", nodes, NodeSettings.NONE));
    }

    /** A {@linkplain Flow#IS_PLAIN_QUERY plain query}, with the settings of each of its inputs, and of those of its outputs that have a target. */
    public static ParsedPipeline ofQuery(
            String name, SourcedText sql, Map<String, NodeSettings> inputs, Map<String, NodeSettings> outputs) {
        List<String> names =
                sql.script().reads().stream().map(InputDeclaration::name).toList();
        List<FlowNode> nodes = new ArrayList<>();
        for (String input : names) {
            nodes.add(new FlowNode(
                    SourcedText.of(input), FlowNode.Kind.SOURCE, Objects.requireNonNull(inputs.get(input)), List.of()));
        }
        FlowNode query =
                new FlowNode(SourcedText.of("/query"), FlowNode.Kind.SQL, NodeSettings.NONE.with("query", sql), names);
        nodes.add(query);
        for (String output : sql.script().outputNames()) {
            nodes.add(new FlowNode(
                    SourcedText.of(output.isEmpty() ? PlainQueryCompiler.sinkName("output", names) : output),
                    FlowNode.Kind.SINK,
                    outputs.getOrDefault(output, NodeSettings.NONE),
                    List.of(query.name())));
        }
        return of(new Flow(name, nodes, NodeSettings.NONE.withFlag(Flow.IS_PLAIN_QUERY, true)));
    }

    /** Does some parsing, and turns a {@link ValidationException} into a {@link UsageException} that shows its place. */
    public static <T> T placing(Supplier<T> parsing) {
        try {
            return parsing.get();
        } catch (ValidationException fault) {
            throw new UsageException(LiteralHider.hide(fault.diagnostic(), fault.readsMasked()));
        }
    }

    /** The same problems, with a flow that has been derived from this one's. */
    public ParsedPipeline with(Flow derived) {
        return new ParsedPipeline(derived, problems, isFile);
    }

    /** With settings of the whole, such as {@code onError}, over its own. */
    public ParsedPipeline with(NodeSettings settings) {
        return with(new Flow(flow.name(), flow.nodes(), settings.over(flow.settings())));
    }

    /** Opens the sources and assembles as much as has no errors, which it adds to {@link #problems}. */
    public CompiledFlow compile(PipelineHost host) {
        if (flow.nodes().stream()
                .flatMap(node -> node.settings().strings("schema").stream())
                .anyMatch(LiteralHider::declaresMasked)) {
            problems.hideLiterals();
        }
        return new JobAssembler(flow, host, problems).assemble();
    }

    /**
     * Opens the sources and assembles all of it, or nothing. Warnings go to the host, now and while the job runs.
     *
     * @throws UsageException for an error in the definition
     * @throws IOException if the only errors are sources that can't be read
     */
    public CompiledFlow open(PipelineHost host) throws IOException {
        ParsedPipeline attempt = new ParsedPipeline(flow, problems.copy(), isFile);
        CompiledFlow compiled = attempt.compile(host);
        if (attempt.problems.errors() > 0) {
            compiled.sources().close();
        }
        attempt.requireValid(host.wording());
        Wording wording = wording(host.wording());
        attempt.problems.passTo(warning -> host.warn(shown(warning).summary(wording)));
        return compiled;
    }

    /** Throws the errors among its problems, as {@link #open} does. */
    public void requireValid(Wording host) throws IOException {
        List<Problem> errors = problems.all().stream().filter(Problem::isError).toList();
        if (errors.isEmpty()) {
            return;
        }
        String message = errors.stream()
                .map(error -> shown(error).text(wording(host)))
                .collect(Collectors.joining("\nmillrace: "));
        if (errors.stream().allMatch(error -> error.level() == Problem.Level.UNREADABLE)) {
            throw new IOException(UsageException.withoutSecrets(message));
        }
        throw new UsageException(message);
    }

    /** The host's wording, but for what this pipeline's own text can set. */
    public Wording wording(Wording host) {
        return isFile ? new PipelineFileWording(host) : host;
    }

    private Diagnostic shown(Problem problem) {
        return isFile ? problem.withNode() : problem.diagnostic();
    }

    @Override
    public String name() {
        return flow.name();
    }

    @Override
    public Job start(PipelineContext context, JobOptions options) throws IOException {
        CompiledFlow compiled = open(new EmbeddedHost(context, options));
        try {
            return compiled.pipeline().start(options.wording(wording(Wording.JAVA)));
        } catch (RuntimeException e) {
            try (Closeable sources = compiled.sources()) {
                throw e;
            }
        }
    }

    @Override
    public String explain(PipelineContext context, JobOptions options) throws IOException {
        CompiledFlow compiled = open(new EmbeddedHost(context, options));
        try (Closeable sources = compiled.sources()) {
            return compiled.pipeline().explain(options);
        }
    }
}
