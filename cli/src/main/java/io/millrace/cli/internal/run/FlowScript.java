package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.InputOptions;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.file.PipelineFiles;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.flow.ProblemCollector;
import io.millrace.pipelines.internal.pipe.PipeSyntax;
import io.millrace.pipelines.internal.pipe.Variables;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** The pipes or the pipeline file that {@code run} or {@code explain} was given, as pipelines one after another. */
final class FlowScript {
    private final PipeSession session;
    private final InputOptions input;
    private final String document;
    private final NodeSettings output;
    private final NodeSettings policy;
    private final Iterator<PipeSyntax.Pipe> pipes;
    private boolean fileIsLeft;

    /** The output and the policy for bad and late rows are those of the command's options. */
    FlowScript(PipeSession session, InputOptions input, NodeSettings output, NodeSettings policy, boolean isJournaled) {
        this.session = session;
        this.input = input;
        this.document = input.text();
        this.output = output;
        this.policy = policy;
        this.fileIsLeft = input.pipelineFile().isPresent();
        List<PipeSyntax.Pipe> all = fileIsLeft ? List.of() : PipeSession.parse(document);
        long jobs = all.stream().filter(pipe -> !Variables.isLet(pipe)).count();
        if (jobs > 1
                && (isJournaled
                        || !SinkFactory.hasNoTarget(output)
                        || policy.has("late")
                        || policy.has("deadLetter")
                        || input.namesSources())) {
            throw new UsageException(
                    "a journal, inputs and outputs are one pipe's, and here are " + jobs + ": run each by itself");
        }
        if (fileIsLeft && (input.namesSources() || !SinkFactory.hasNoTarget(output))) {
            throw new UsageException(
                    "a pipeline file names its own inputs and outputs: leave those of the command out");
        }
        if (jobs == 0 && !fileIsLeft) {
            throw new UsageException("there is no pipe to run: write one, such as cat trades.csv | head");
        }
        this.pipes = all.iterator();
    }

    /** Each is compiled only once the one before it has run, since it may read what that wrote. */
    Optional<CompiledFlow> next() throws IOException {
        if (fileIsLeft) {
            fileIsLeft = false;
            ProblemCollector problems = new ProblemCollector();
            return Optional.of(session.compile(
                    document,
                    withPolicy(PipelineFiles.read(input.pipelineFile().orElseThrow(), document, problems)),
                    problems,
                    true));
        }
        while (pipes.hasNext()) {
            PipeSyntax.Pipe pipe = pipes.next();
            if (!session.let(document, pipe)) {
                return Optional.of(
                        session.compile(document, withPolicy(session.flowOf(document, pipe, input.sources(), output))));
            }
        }
        return Optional.empty();
    }

    private Flow withPolicy(Flow flow) {
        return new Flow(flow.name(), flow.nodes(), policy.over(flow.settings()));
    }
}
