package io.millrace.server.internal.jobs;

import io.millrace.endpoints.internal.Addresses;
import io.millrace.endpoints.internal.Places;
import io.millrace.endpoints.internal.UsageException;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.durable.Description;
import io.millrace.engine.internal.durable.Fit;
import io.millrace.query.internal.flow.CompiledFlow;
import io.millrace.query.internal.flow.Flow;
import io.millrace.query.internal.flow.FlowNode;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.ApplyRequest;
import io.millrace.server.internal.api.ApplyResponse;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.Checked;
import io.millrace.server.internal.check.Checker;
import io.millrace.server.internal.check.ServerEnds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans and applies sets of pipeline files. It compiles them all before it touches any job. Any thread may use it. */
final class Deployer {
    private static final int MAX_PIPELINES = 1000;

    private final Scheduler scheduler;
    private boolean closed;

    /** A change, and the record that it stores. */
    private record Step(Change change, StoredPipeline next) {}

    private record Plan(List<Step> steps, ApplyResponse.Builder response) {}

    Deployer(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    ApplyResponse plan(ApplyRequest request) {
        Plan plan = planOf(request);
        plan.steps.forEach(step -> plan.response.addChanges(step.change));
        return plan.response.build();
    }

    /** One at a time, so that a plan still holds as it is carried out. Deletions go first, which frees their outputs. */
    synchronized ApplyResponse apply(ApplyRequest request) throws IOException, InterruptedException {
        if (closed) {
            throw new UnavailableException("the server is stopping: apply again once it is back", null);
        }
        Plan plan = planOf(request);
        for (Step step : plan.steps) {
            Change.Builder change = step.change.toBuilder();
            Supervised pipeline = change.getAction() == Change.Action.CREATE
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

    private Plan planOf(ApplyRequest request) {
        List<Checked> files = Checker.readAll(request.getFilesList());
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
        Map<String, String> writers = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Supervised other : scheduler.pipelines.values()) {
            if (others.contains(other.name) && request.getPrune()) {
                steps.add(new Step(
                        change(other.name, Change.Action.DELETE, Change.State.DISCARDED)
                                .build(),
                        other.stored()));
            } else {
                other.stored().getWrittenList().forEach(path -> writers.put(path, other.name));
            }
        }
        ApplyResponse.Builder response = ApplyResponse.newBuilder();
        for (Checked file : files) {
            Step step = stepOf(file);
            for (String path : step.next.getWrittenList()) {
                String writer = writers.put(path, file.flow().name());
                if (writer != null && !writer.equals(file.flow().name()) && !Addresses.isKafka(path)) {
                    file.refuse(
                            "the pipeline " + Span.quote(writer) + " writes " + path + " already: name another file");
                }
            }
            steps.add(step);
            response.addAllProblems(file.messages());
        }
        boolean isValid = files.stream().allMatch(Checked::isValid);
        return new Plan(
                isValid ? steps : List.of(),
                response.addAllOthers(request.getPrune() || !isValid ? List.of() : others));
    }

    /** One that has not changed is not compiled, so its sources may be away. */
    private Step stepOf(Checked file) {
        Flow flow = file.flow();
        Checker checker = scheduler.host.checker();
        Supervised old = scheduler.pipelines.get(flow.name());
        if (old != null && file.isValid() && old.flow().canonical().equals(flow.canonical())) {
            return new Step(
                    change(flow.name(), Change.Action.NO_CHANGE, Change.State.KEPT)
                            .build(),
                    old.stored().toBuilder().setFile(file.file()).build());
        }
        StoredPipeline.Builder next = StoredPipeline.newBuilder()
                .setFile(file.file())
                .setFolder(checker.folder().toString())
                .setJournal(1);
        Set<String> same = old == null ? Set.of() : sameSources(old, flow);
        Optional<Description> recorded = old == null || old.stored().getWanted() == Wanted.FINISHED
                ? Optional.empty()
                : Fit.lastOf(old.journal());
        ServerEnds ends = checker.ends(
                flow.bounded(),
                source -> recorded.filter(unused -> same.contains(source.name()))
                        .flatMap(last -> last.input(source.name()))
                        .map(Description.Feed::schema));
        CompiledFlow compiled = Checker.probe(file, ends);
        next.addAllWritten(ends.written().keySet());
        if (old == null || !file.isValid()) {
            return new Step(
                    change(flow.name(), Change.Action.CREATE, Change.State.NONE).build(), next.build());
        }
        Fate fate = Fate.of(old, compiled, same);
        boolean staysStopped = old.stored().getWanted() == Wanted.STOPPED;
        next.setWanted(staysStopped ? Wanted.STOPPED : Wanted.RUNNING)
                .setJournal(old.stored().getJournal() + (fate.state() == Change.State.DISCARDED ? 1 : 0))
                .addAllDropped(fate.dropped());
        String reason = Stream.of(fate.reason(), staysStopped ? "it stays stopped" : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
        return new Step(
                change(flow.name(), Change.Action.UPDATE, fate.state())
                        .setReason(reason)
                        .build(),
                next.build());
    }

    private Set<String> sameSources(Supervised old, Flow flow) {
        Checker checker = scheduler.host.checker();
        Places oldPlaces = checker.in(Path.of(old.stored().getFolder())).places();
        return flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(source ->
                        Fate.readsTheSame(old.flow().node(source.name()), oldPlaces, source, checker.places()))
                .map(FlowNode::name)
                .collect(Collectors.toSet());
    }

    private Supervised create(Step step) throws IOException {
        String name = step.change.getName();
        scheduler.host.data().write(name, step.next);
        Supervised pipeline = new Supervised(name, scheduler.host, step.next);
        scheduler.pipelines.put(name, pipeline);
        return pipeline;
    }

    /** Gives why the new version did not start, or an empty text. */
    private String carryOut(Step step, Supervised pipeline) throws IOException, InterruptedException {
        switch (step.change.getAction()) {
            case DELETE -> scheduler.remove(pipeline);
            case CREATE -> {
                String error = Scheduler.outcomeOf(pipeline.start(StartJobRequest.getDefaultInstance()));
                if (!error.isEmpty()) {
                    scheduler.remove(pipeline);
                }
                return error;
            }
            case UPDATE -> {
                return update(step, pipeline);
            }
            default -> pipeline.change(all -> all.setFile(step.next.getFile()));
        }
        return "";
    }

    /** The old journal stays until the new version has started, so that the old version can come back. */
    private String update(Step step, Supervised pipeline) throws IOException, InterruptedException {
        pipeline.halt();
        StoredPipeline old = pipeline.stored();
        boolean keepsJournal = step.next.getJournal() == old.getJournal();
        String error;
        try {
            scheduler.host.data().keepOnlyJournal(pipeline.name, old.getJournal());
            error = switchTo(
                    pipeline,
                    keepsJournal ? step.next.toBuilder().setLast(old.getLast()).build() : step.next);
        } catch (IOException e) {
            error = "can't store the new version: " + e.getMessage();
        }
        if (!error.isEmpty()) {
            pipeline.halt();
            String again = switchTo(pipeline, old);
            error += again.isEmpty() ? "" : "\nThe old version did not start again either: " + again;
        }
        scheduler.host.data().keepOnlyJournal(pipeline.name, pipeline.stored().getJournal());
        return error;
    }

    private static String switchTo(Supervised pipeline, StoredPipeline version) throws IOException {
        if (!version.equals(pipeline.stored())) {
            pipeline.replace(version);
        }
        return version.getWanted() == Wanted.RUNNING
                ? Scheduler.outcomeOf(pipeline.start(StartJobRequest.getDefaultInstance()))
                : "";
    }

    private static Change.Builder change(String name, Change.Action action, Change.State state) {
        return Change.newBuilder().setName(name).setAction(action).setState(state);
    }
}
