package io.millrace.server.internal.jobs;

import io.millrace.engine.JobState;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.UpdateOptions;
import io.millrace.engine.tooling.HelperThreads;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeOutput;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.Obstacle;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.versions.NodeMatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Hands a running job over to a new version, so that its sources and sinks stay open. Whoever uses it holds the pipeline's turn. */
record RunningUpdate(ManagedPipeline pipeline, ServerContext host, LiveJob live, JobLauncher launch) {
    /** The running state, the new version's, and the copy that a rebuild makes that from. */
    private static final int STATES_AT_ONCE = 3;

    /** Empty for a job that is not running. */
    static Optional<RunningUpdate> of(ManagedPipeline pipeline, ServerContext host) {
        return pipeline.live()
                .filter(live -> pipeline.state() == Job.State.RUNNING)
                .flatMap(live -> pipeline.launch().map(launch -> new RunningUpdate(pipeline, host, live, launch)));
    }

    /**
     * Gives why the new version did not take over, or an empty text. Unless it has, the old one runs on.
     *
     * @throws RestartRequiredException if the job has to be stopped for it, or has stopped by itself
     */
    String switchTo(StoredPipeline next) throws IOException, InterruptedException {
        PreparedVersion version = new PreparedVersion(pipeline, host, next);
        Set<String> unchanged = unchangedNodes(version.flow, next);
        requireNoRestart(version.flow, next, unchanged);
        // The threads of the new version are this thread's children.
        pipeline.warnings.adoptThread();
        try {
            boolean addsSources = version.flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                    .anyMatch(source -> !unchanged.contains(source.name()));
            return switchTo(version, addsSources ? compileInTime(version) : version.compile(), next, unchanged);
        } finally {
            RecentWarnings.releaseThread();
        }
    }

    /** A new source may never give the first row that its types are taken from. A start can wait for that, and show that it does. */
    private CompiledFlow compileInTime(PreparedVersion version) throws InterruptedException {
        CompletableFuture<CompiledFlow> compiled = new CompletableFuture<>();
        Thread opener = HelperThreads.create("millrace-" + pipeline.name + "-open", () -> {
            try {
                CompiledFlow flow = version.compile();
                if (!compiled.complete(flow)) {
                    flow.sources().close();
                }
            } catch (IOException | RuntimeException | Error e) {
                compiled.completeExceptionally(e);
            }
        });
        opener.start();
        try {
            opener.join(JobLauncher.OPENING_WAIT.toMillis());
        } finally {
            if (compiled.completeExceptionally(
                    new RestartRequiredException(List.of("a new source has yet to give a row")))) {
                opener.interrupt();
            }
        }
        try {
            return compiled.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private String switchTo(PreparedVersion version, CompiledFlow compiled, StoredPipeline next, Set<String> unchanged)
            throws IOException, InterruptedException {
        boolean hasSwitched = false;
        try {
            if (!version.file.isValid()) {
                return version.errorText();
            }
            JobDiagram diagram = new JobDiagram(compiled);
            UpdateOptions options =
                    UpdateOptions.from(version.journalOptions(compiled, StartJobRequest.getDefaultInstance()));
            for (String name :
                    keptSteps(compiled, unchanged, next.getSuccession().getRenamesMap())) {
                options = options.keep(name);
            }
            pipeline.change(all -> all.setSuccessor(next));
            try {
                live.job.update(compiled.pipeline(), options);
                hasSwitched = true;
            } catch (RuntimeException e) {
                hasSwitched = pipeline.hasSwitched();
                if (!hasSwitched) {
                    return failure(e);
                }
            } finally {
                pipeline.endUpdate(
                        hasSwitched ? Optional.of(live.next(compiled, diagram, System.nanoTime())) : Optional.empty());
            }
            version.passWarningsTo(pipeline.warnings);
            return "";
        } finally {
            // After a switch the job reads the new sources, and has closed those that it had already.
            if (!hasSwitched) {
                compiled.sources().close();
            }
        }
    }

    private String failure(RuntimeException cause) {
        if (cause instanceof RestartRequiredException required) {
            throw required;
        }
        if (live.job.state() != JobState.RUNNING) {
            throw new RestartRequiredException(List.of("the job has ended meanwhile"));
        }
        return ServerWording.summary(Diagnostic.of(cause));
    }

    /** What is known beforehand. To open a changed source can wait for ever, and so can the checkpoint of a job whose sink is held up. */
    private void requireNoRestart(Flow flow, StoredPipeline next, Set<String> unchanged) {
        List<String> obstacles = new ArrayList<>();
        flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(source -> !unchanged.contains(source.name())
                        && live.compiled
                                .flow()
                                .node(NodeMatch.oldIdOf(
                                        source.name(), next.getSuccession().getRenamesMap()))
                                .isPresent())
                .forEach(source -> obstacles.add("the source " + Span.quote(source.name()) + " has other settings"));
        StoredPipeline present = pipeline.stored();
        if ((next.getLoad() != present.getLoad() || next.getEdits() != present.getEdits())
                && flow.tables().size() > next.getKeptLoadsCount()) {
            obstacles.add("its tables are loaded anew");
        }
        if (live.obstacles(host.clockNs().getAsLong()).stream()
                .anyMatch(each -> each.getReason() != Obstacle.Reason.QUIET_INPUT)) {
            obstacles.add("it waits for a server");
        }
        if (!launch.memory.hasRoomFor(STATES_AT_ONCE)) {
            obstacles.add("the memory can't hold the state of both versions");
        }
        if (!obstacles.isEmpty()) {
            throw new RestartRequiredException(obstacles);
        }
    }

    /** The ids of the new version's sources and sinks that have the settings of the running ones. Rows that leave with no target need nothing kept. */
    private Set<String> unchangedNodes(Flow flow, StoredPipeline next) {
        Map<String, String> renames = next.getSuccession().getRenamesMap();
        Set<String> ids = new HashSet<>();
        for (FlowNode old : next.getFolder().equals(pipeline.stored().getFolder())
                ? live.compiled.flow().nodes()
                : List.<FlowNode>of()) {
            String id = renames.getOrDefault(old.name(), old.name());
            flow.node(id)
                    .filter(now -> NodeMatch.oldIdOf(id, renames).equals(old.name())
                            && now.kind() == old.kind()
                            && now.settings().toString().equals(old.settings().toString()))
                    .filter(now -> now.kind() == FlowNode.Kind.SOURCE
                            || (now.kind() == FlowNode.Kind.SINK && !SinkFactory.hasNoTarget(now.settings())))
                    .ifPresent(now -> ids.add(id));
        }
        return ids;
    }

    /** The inputs and sinks that go on as they are. Those of late rows and dead letters are no node's. */
    private List<String> keptSteps(CompiledFlow next, Set<String> unchanged, Map<String, String> renames) {
        CompiledFlow old = live.compiled;
        boolean hasSameSides = Stream.of("late", "deadLetter", "onError")
                .allMatch(setting -> old.flow()
                        .settings()
                        .strings(setting)
                        .equals(next.flow().settings().strings(setting)));
        Set<String> oldSteps =
                old.pipeline().graph().steps().stream().map(PipelineStep::name).collect(Collectors.toSet());
        return next.pipeline().graph().steps().stream()
                .filter(step -> step.role() == PipelineStep.Role.INPUT || step.role() == PipelineStep.Role.SINK)
                .map(PipelineStep::name)
                .filter(step -> {
                    String id = CompiledFlow.nodeOf(step);
                    String oldId = NodeMatch.oldIdOf(id, renames);
                    return oldSteps.contains(oldId + step.substring(id.length()))
                            && (next.flow().node(id).isEmpty()
                                    ? hasSameSides
                                    : unchanged.contains(id)
                                            && hiddenOf(old, oldId).equals(hiddenOf(next, id)));
                })
                .toList();
    }

    /** A sink of messages takes a hidden field for their key. */
    private static Optional<Set<String>> hiddenOf(CompiledFlow flow, String id) {
        return Optional.ofNullable(flow.rows().get(id)).map(NodeOutput::hidden);
    }
}
