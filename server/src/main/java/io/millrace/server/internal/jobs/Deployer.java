package io.millrace.server.internal.jobs;

import io.millrace.engine.UnavailableException;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.jobs.DeploymentPlanner.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans and applies sets of pipeline files. It compiles them all before it touches any job. Any thread may use it. */
final class Deployer {
    private static final int MAX_PIPELINES = 1000;

    private final Scheduler scheduler;
    private boolean closed;

    private record Plan(List<Step> steps, ApplyResponse.Builder response) {
        ApplyResponse.Builder shown() {
            return response.addAllChanges(steps.stream().map(Step::change).toList());
        }
    }

    Deployer(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    ApplyResponse plan(ApplyRequest request) throws IOException {
        return planOf(request).shown().build();
    }

    /** One at a time, so that a plan still holds as it is carried out. Deletions go first, which frees their outputs. */
    synchronized ApplyResponse apply(ApplyRequest request) throws IOException, InterruptedException {
        if (closed) {
            throw new UnavailableException("the server is stopping: apply again once it is back", null);
        }
        Plan plan = planOf(request);
        if (!plan.steps.isEmpty()
                && !request.getPlanId().isEmpty()
                && !request.getPlanId().equals(plan.response.getPlanId())) {
            return plan.shown().setRefusal(ApplyResponse.Refusal.STALE_PLAN).build();
        }
        if (!request.getAllowLoss()
                && plan.steps.stream().anyMatch(step -> step.change().getLossesCount() > 0)) {
            return plan.shown().setRefusal(ApplyResponse.Refusal.LOSS).build();
        }
        for (Step step : plan.steps) {
            Change.Builder change = step.change().toBuilder();
            ManagedPipeline old = scheduler.pipelines.get(change.getName());
            if (change.getAction() == Change.Action.CREATE) {
                change.setError(create(step));
            } else if (old == null) {
                change.setError("it was deleted meanwhile");
            } else {
                scheduler.inTurn(old, own -> carryOut(step, own, change));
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
        List<StoredPipeline> deleted = new ArrayList<>(scheduler.host.data().deleted());
        Map<String, StoredPipeline> staying = new TreeMap<>();
        for (ManagedPipeline other : scheduler.pipelines.values()) {
            if (others.contains(other.name) && request.getPrune()) {
                deleted.add(other.stored());
                steps.add(Step.of(
                        DeploymentPlanner.change(other.name, Change.Action.DELETE, Change.State.DISCARDED)
                                .setReason(unwritten(other)),
                        other.stored()));
            } else {
                staying.put(other.name, other.stored());
            }
        }
        ApplyResponse.Builder response = ApplyResponse.newBuilder();
        for (CheckedFile file : files) {
            Step step = new DeploymentPlanner(scheduler, scheduler.host.checker(), request.getRenamesMap(), deleted)
                    .stepOf(file);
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
                response.setPlanId(isValid ? idOf(steps) : "")
                        .addAllOthers(request.getPrune() || !isValid ? List.of() : others));
    }

    /** Of what each step does, and to which version. Reasons are left out, since they hold times and counts that move while a job runs. */
    private String idOf(List<Step> steps) {
        ApplyResponse.Builder gist = ApplyResponse.newBuilder();
        for (Step step : steps) {
            StoredPipeline old = Optional.ofNullable(
                            scheduler.pipelines.get(step.change().getName()))
                    .map(ManagedPipeline::stored)
                    .orElse(StoredPipeline.getDefaultInstance());
            gist.addChanges(step.change().toBuilder().clearReason())
                    .addOthers(old.getFile().getText())
                    .addOthers(step.next().getFile().getText())
                    .addOthers((step.next().getWanted() == Wanted.STOPPED) + " "
                            + new TreeMap<>(step.next().getSuccession().getRenamesMap()));
        }
        return HexFormat.of()
                .toHexDigits(UUID.nameUUIDFromBytes(gist.build().toByteArray()).getLeastSignificantBits());
    }

    private static String unwritten(ManagedPipeline pipeline) {
        long rows = pipeline.detail(0).getJob().getRowsWaiting();
        return rows == 0 ? "" : rows + (rows == 1 ? " row is" : " rows are") + " unwritten";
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

    /** Gives why it did not start, or an empty text. */
    private String create(Step step) throws IOException, InterruptedException {
        String name = step.change().getName();
        scheduler.host.data().write(name, step.next());
        ManagedPipeline pipeline = new ManagedPipeline(name, scheduler.host, step.next());
        pipeline.turn.lockInterruptibly();
        try {
            scheduler.pipelines.put(name, pipeline);
            String error = Scheduler.outcomeOf(pipeline.start());
            if (!error.isEmpty()) {
                scheduler.erase(pipeline);
            }
            return error;
        } finally {
            pipeline.turn.unlock();
        }
    }

    private void carryOut(Step step, ManagedPipeline pipeline, Change.Builder done)
            throws IOException, InterruptedException {
        if (done.getAction() == Change.Action.DELETE) {
            String left = scheduler.remove(pipeline);
            done.setReason(Stream.of(unwritten(pipeline), left)
                    .filter(part -> !part.isEmpty())
                    .collect(Collectors.joining("; ")));
        } else if (done.getAction() == Change.Action.NO_CHANGE) {
            pipeline.change(all -> all.setFile(step.next().getFile()));
        } else if (step.again().isPresent()) {
            SourceReleases before = SourceReleases.of(pipeline, scheduler.host);
            new PipelineUpdate(pipeline, scheduler.host).carryOut(step, done);
            before.releaseUnused();
        } else if (pipeline.isDamaged()) {
            scheduler.remove(pipeline);
            done.setError(create(step));
        } else {
            done.setError("its record has been restored since it was planned: plan it again");
        }
    }
}
