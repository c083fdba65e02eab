package io.millrace.server.internal.jobs;

import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.check.ServerHost;
import io.millrace.server.internal.check.SourceHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what applying one file would do, and adds what speaks against it to the file's problems. It changes nothing. */
record DeploymentPlanner(Scheduler scheduler, PipelineChecker checker) {
    /** A change, and the record that it stores. */
    record Step(Change change, StoredPipeline next) {
        static Step of(String name, Change.Action action, Change.State state, String reason, StoredPipeline next) {
            return new Step(
                    Change.newBuilder()
                            .setName(name)
                            .setAction(action)
                            .setState(state)
                            .setReason(reason)
                            .build(),
                    next);
        }
    }

    /** A pipeline that has not changed is not compiled, so its sources may be unavailable. */
    Step stepOf(CheckedFile file) throws IOException {
        Flow flow = file.flow();
        ManagedPipeline old = scheduler.pipelines.get(flow.name());
        StoredPipeline.Builder next = StoredPipeline.newBuilder()
                .setFile(file.file())
                .setFolder(checker.folder().toString())
                .setJournal(1);
        if (old == null || !file.isValid()) {
            probe(file, flow, SourceHistory.NONE, next);
            return Step.of(flow.name(), Change.Action.CREATE, Change.State.NONE, "", next.build());
        }
        StoredPipeline stored = old.stored();
        PathResolver oldPlaces = checker.in(Path.of(stored.getFolder())).places();
        List<String> edited =
                LookupTables.edited(old.flow(), oldPlaces, scheduler.host.data().tablesOf(old.name, stored));
        if (edited.isEmpty() && old.flow().canonical().equals(flow.canonical())) {
            return Step.of(
                    old.name,
                    Change.Action.NO_CHANGE,
                    Change.State.KEPT,
                    "",
                    stored.toBuilder().setFile(file.file()).build());
        }
        Set<String> same = flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .filter(source ->
                        StateOutcome.readsTheSame(old.flow().node(source.name()), oldPlaces, source, checker.places()))
                .map(FlowNode::name)
                .collect(Collectors.toSet());
        boolean reloads = !edited.isEmpty()
                || !same.containsAll(flow.tables())
                || !LookupTables.treatmentIn(old.flow()).equals(LookupTables.treatmentIn(flow));
        Flow loaded =
                flow.atLoad(next.setLoad(stored.getLoad() + (reloads ? 1 : 0)).getLoad());
        SourceHistory schemas = LookupTables.schemasOf(
                stored.getWanted() == Wanted.FINISHED
                        ? Optional.empty()
                        : JournalReader.of(old.journal()).lastPipeline(),
                loaded);
        CompiledFlow compiled =
                probe(file, loaded, source -> schemas.schemaOf(source).filter(unused -> same.contains(source)), next);
        return file.isValid()
                ? update(file, old, StateOutcome.of(old, compiled, same), next)
                : Step.of(old.name, Change.Action.UPDATE, Change.State.NONE, "", next.build());
    }

    private static Step update(
            CheckedFile file, ManagedPipeline old, StateOutcome stateOutcome, StoredPipeline.Builder next)
            throws IOException {
        StoredPipeline stored = old.stored();
        boolean discards = stateOutcome.state() == Change.State.DISCARDED;
        for (String path : next.getWrittenList()) {
            if (!discards
                    && !stored.getWrittenList().contains(path)
                    && Connectors.isFile(path)
                    && Files.exists(Path.of(path))
                    && Files.size(Path.of(path)) > 0) {
                file.refuse(
                        path
                                + " is not empty, and a job that goes on never overwrites a file that it has not been writing: remove it, or name another");
            }
        }
        boolean staysStopped = stored.getWanted() == Wanted.STOPPED;
        next.setWanted(staysStopped ? Wanted.STOPPED : Wanted.RUNNING)
                .setJournal(stored.getJournal() + (discards ? 1 : 0))
                .setLoad(discards ? 0 : next.getLoad())
                .setRebuilds(stateOutcome.state() == Change.State.REBUILT)
                .addAllDropped(stateOutcome.dropped());
        String reason = Stream.of(stateOutcome.reason(), staysStopped ? "it stays stopped" : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
        return Step.of(old.name, Change.Action.UPDATE, stateOutcome.state(), reason, next.build());
    }

    private CompiledFlow probe(CheckedFile file, Flow flow, SourceHistory past, StoredPipeline.Builder next) {
        ServerHost ends = checker.host(past);
        boolean badRowsFail =
                !flow.settings().is("onError", "drop") && !flow.settings().has("deadLetter");
        CompiledFlow compiled = PipelineChecker.probe(
                file, flow, ends, open -> LookupTables.readThrough(flow.tables(), badRowsFail, open, file));
        next.addAllWritten(ends.written()).addAllRead(ends.read());
        return compiled;
    }
}
