package io.millrace.server.internal.jobs;

import io.millrace.engine.UnavailableException;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.jobs.DeploymentPlanner.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Plans and applies sets of pipeline files. It compiles them all before it touches any job. Any thread may use it. */
final class Deployer {
    private static final int MAX_PIPELINES = 1000;

    private final Scheduler scheduler;
    private boolean closed;

    private record Plan(List<Step> steps, ApplyResponse.Builder response) {}

    Deployer(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    ApplyResponse plan(ApplyRequest request) throws IOException {
        Plan plan = planOf(request);
        plan.steps.forEach(step -> plan.response.addChanges(step.change()));
        return plan.response.build();
    }

    /** One at a time, so that a plan still holds as it is carried out. Deletions go first, which frees their outputs. */
    synchronized ApplyResponse apply(ApplyRequest request) throws IOException, InterruptedException {
        if (closed) {
            throw new UnavailableException("the server is stopping: apply again once it is back", null);
        }
        Plan plan = planOf(request);
        for (Step step : plan.steps) {
            Change.Builder change = step.change().toBuilder();
            ManagedPipeline pipeline = change.getAction() == Change.Action.CREATE
                    ? create(step)
                    : scheduler.pipelines.get(change.getName());
            if (pipeline == null) {
                change.setError("it was deleted meanwhile");
            } else {
                scheduler.inTurn(pipeline, own -> change.setError(carryOut(step, own)));
            }
            plan.response.addChanges(change);
        }
        return plan.response.build();
    }

    /** Waits for an apply that is under way, and refuses any later one. */
    synchronized void close() {
        closed = true;
    }

    private Plan planOf(ApplyRequest request) throws IOException {
        List<CheckedFile> files = PipelineChecker.readAll(request.getFilesList());
        if (request.getPrune() && files.isEmpty()) {
            throw new UsageException("pruning with no file would delete every pipeline: delete them by name");
        }
        Set<String> named = files.stream().map(file -> file.flow().name()).collect(Collectors.toSet());
        List<String> others = scheduler.pipelines.keySet().stream()
                .filter(name -> !named.contains(name))
                .toList();
        if (named.size() + (request.getPrune() ? 0 : others.size()) > MAX_PIPELINES) {
            throw new UsageException("a server runs up to " + MAX_PIPELINES + " pipelines: delete some");
        }
        List<Step> steps = new ArrayList<>();
        Map<String, StoredPipeline> staying = new TreeMap<>();
        for (ManagedPipeline other : scheduler.pipelines.values()) {
            if (others.contains(other.name) && request.getPrune()) {
                steps.add(Step.of(other.name, Change.Action.DELETE, Change.State.DISCARDED, "", other.stored()));
            } else {
                staying.put(other.name, other.stored());
            }
        }
        ApplyResponse.Builder response = ApplyResponse.newBuilder();
        for (CheckedFile file : files) {
            Step step = new DeploymentPlanner(scheduler, scheduler.host.checker()).stepOf(file);
            checkFiles(file, step.next(), staying);
            // What one of these files reads, another may well be meant to write.
            StoredPipeline before = staying.getOrDefault(file.flow().name(), StoredPipeline.getDefaultInstance());
            staying.put(
                    file.flow().name(),
                    before.toBuilder()
                            .addAllWritten(step.next().getWrittenList())
                            .build());
            steps.add(step);
            response.addAllProblems(file.messages());
        }
        boolean isValid = files.stream().allMatch(CheckedFile::isValid);
        return new Plan(
                isValid ? steps : List.of(),
                response.addAllOthers(request.getPrune() || !isValid ? List.of() : others));
    }

    /** Refuses a file that it would begin to write, and that another pipeline writes or is reading. */
    private static void checkFiles(CheckedFile file, StoredPipeline next, Map<String, StoredPipeline> pipelines) {
        List<String> own = pipelines
                .getOrDefault(file.flow().name(), StoredPipeline.getDefaultInstance())
                .getWrittenList();
        for (String path : next.getWrittenList().stream()
                .filter(each -> Connectors.isFile(each) && !own.contains(each))
                .toList()) {
            pipelines.forEach((name, other) -> {
                boolean reads = other.getReadList().contains(path)
                        && other.getWanted() != Wanted.FINISHED
                        && !name.equals(file.flow().name());
                if (reads || other.getWrittenList().contains(path)) {
                    file.refuse("the pipeline " + Span.quote(name) + (reads ? " reads " : " writes ") + path
                            + " already: name another file");
                }
            });
        }
    }

    private ManagedPipeline create(Step step) throws IOException {
        String name = step.change().getName();
        scheduler.host.data().write(name, step.next());
        ManagedPipeline pipeline = new ManagedPipeline(name, scheduler.host, step.next());
        scheduler.pipelines.put(name, pipeline);
        return pipeline;
    }

    /** Gives why the new version did not start, or an empty text. */
    private String carryOut(Step step, ManagedPipeline pipeline) throws IOException, InterruptedException {
        switch (step.change().getAction()) {
            case DELETE -> scheduler.remove(pipeline);
            case CREATE -> {
                String error = Scheduler.outcomeOf(pipeline.start(StartJobRequest.getDefaultInstance()));
                if (!error.isEmpty()) {
                    scheduler.erase(pipeline);
                }
                return error;
            }
            case UPDATE -> {
                return update(step, pipeline);
            }
            default -> pipeline.change(all -> all.setFile(step.next().getFile()));
        }
        return "";
    }

    /** The old journal stays until the new version has started, so that the old version can come back. */
    private String update(Step step, ManagedPipeline pipeline) throws IOException, InterruptedException {
        pipeline.halt();
        StoredPipeline old = pipeline.stored();
        boolean keepsJournal = step.next().getJournal() == old.getJournal();
        String error;
        try {
            scheduler.host.data().keepOnly(pipeline.name, old);
            error = switchTo(
                    pipeline,
                    keepsJournal
                            ? step.next().toBuilder().setLast(old.getLast()).build()
                            : step.next());
        } catch (IOException e) {
            error = "can't store the new version: " + e.getMessage();
        }
        if (!error.isEmpty()) {
            pipeline.halt();
            String again = switchTo(pipeline, old);
            error += again.isEmpty() ? "" : "\nThe old version did not start again either: " + again;
        }
        scheduler.host.data().keepOnly(pipeline.name, pipeline.stored());
        return error;
    }

    private static String switchTo(ManagedPipeline pipeline, StoredPipeline version) throws IOException {
        if (!version.equals(pipeline.stored())) {
            pipeline.replace(version);
        }
        return version.getWanted() == Wanted.RUNNING
                ? Scheduler.outcomeOf(pipeline.start(StartJobRequest.getDefaultInstance()))
                : "";
    }
}
