package io.millrace.server.internal.jobs;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JournalException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.OutputPlan;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.Change;
import io.millrace.server.internal.api.PipelineFile;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.StoredPipeline.Wanted;
import io.millrace.server.internal.api.Succession;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.PipelineChecker;
import io.millrace.server.internal.check.ServerHost;
import io.millrace.server.internal.check.SourceHistory;
import io.millrace.server.internal.versions.NodeMatch;
import io.millrace.server.internal.versions.PlacedFlow;
import io.millrace.server.internal.versions.RepeatedRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Works out what applying one file would do, and adds what speaks against it to the file's problems. It changes nothing.
 *
 * @param renames those that the user has stated, for whichever pipeline has such a node
 * @param deleted the pipelines that have been deleted, and those that the same apply deletes
 */
record DeploymentPlanner(
        Scheduler scheduler, PipelineChecker checker, Map<String, String> renames, List<StoredPipeline> deleted) {
    /**
     * A change, and the record that it stores.
     *
     * @param again plans it once more without compiling, for a job that has gone on meanwhile
     */
    record Step(Change change, StoredPipeline next, Optional<Supplier<Step>> again) {
        static Step of(Change.Builder change, StoredPipeline next) {
            return new Step(change.build(), next, Optional.empty());
        }

        /** Whether it does what an earlier plan said, and loses no more. */
        boolean keepsTo(Step planned) {
            return change.getState() == planned.change.getState()
                    && planned.change.getLossesList().containsAll(change.getLossesList());
        }
    }

    static Change.Builder change(String name, Change.Action action, Change.State state) {
        return Change.newBuilder().setName(name).setAction(action).setState(state);
    }

    /** A pipeline that has not changed is not compiled, so its sources may be unavailable. */
    Step stepOf(CheckedFile file) throws IOException {
        ManagedPipeline old = scheduler.pipelines.get(file.flow().name());
        StoredPipeline.Builder next = StoredPipeline.newBuilder()
                .setFile(file.file())
                .setFolder(checker.folder().toString())
                .setJournal(1);
        try {
            return old == null || old.isDamaged() || !file.isValid()
                    ? creation(file, old != null, next)
                    : update(file, old, next);
        } catch (InvalidPipelineException | JournalException refusal) {
            file.refuse(ServerWording.summary(Diagnostic.of(refusal)));
            return Step.of(Change.newBuilder(), next.build());
        }
    }

    /** Of a pipeline that is new, or that takes the place of one whose record is damaged. */
    private Step creation(CheckedFile file, boolean replaces, StoredPipeline.Builder next) {
        String name = file.flow().name();
        CompiledFlow compiled = probe(file, file.flow(), SourceHistory.NONE, next);
        if (!file.isValid()) {
            return Step.of(Change.newBuilder(), next.build());
        }
        PlacedFlow own = new PlacedFlow(file.flow(), checker.places());
        Change.Builder change = change(name, Change.Action.CREATE, Change.State.NONE);
        Set<String> losses = new LinkedHashSet<>();
        if (replaces) {
            change.setAction(Change.Action.UPDATE)
                    .setState(Change.State.DISCARDED)
                    .setReason("its record can't be read");
            losses.add("it starts from nothing, without the state of its journal");
            losses.addAll(RepeatedRows.in(own.serverTargets(), own));
        }
        losses.addAll(repeatsOfDeleted(own));
        losses.addAll(OutputPlan.losses(unusedJournal(name), compiled.pipeline().graph(), Map.of()));
        return Step.of(
                change.addAllLosses(losses),
                next.setSuccession(Succession.newBuilder().addAllLosses(losses)).build());
    }

    private Step update(CheckedFile file, ManagedPipeline old, StoredPipeline.Builder next) throws IOException {
        Flow flow = file.flow();
        StoredPipeline stored = old.stored();
        List<String> edited = LookupTables.edited(
                old.flow(),
                checker.in(Path.of(stored.getFolder())).places(),
                scheduler.host.data().tablesOf(old.name, stored));
        if (edited.isEmpty()
                && !checker.in(Path.of(stored.getFolder()))
                        .hasOtherGeoIpFiles(old.flow(), stored.getReferenceFilesList())
                && old.flow().canonical().equals(flow.canonical())) {
            return Step.of(
                    change(old.name, Change.Action.NO_CHANGE, Change.State.KEPT),
                    stored.toBuilder().setFile(file.file()).build());
        }
        Succession ran = successionAfter(old, flow);
        NodeMatch match = NodeMatch.of(
                placed(ran.getFile(), ran.getFolder()),
                new PlacedFlow(flow, checker.places()),
                ran.getStatedRenamesMap());
        boolean loadsOtherwise = !flow.tables().stream().allMatch(match::readsTheSame)
                || !LookupTables.isTreatedAlike(old.flow(), flow, table -> true);
        boolean reloads = loadsOtherwise || !edited.isEmpty();
        boolean keepsInputs = !reloads || (!loadsOtherwise && takesEditedTables(file, old, match));
        next.setLoad(stored.getLoad() + (keepsInputs ? 0 : 1))
                .setEdits(keepsInputs ? stored.getEdits() + (reloads ? 1 : 0) : 0);
        for (String table : LookupTables.stayingCurrent(old.flow(), match)) {
            next.putKeptLoads(table, stored.getKeptLoadsOrDefault(table, stored.getLoad()));
        }
        Flow loaded = flow.atLoad(next.getLoad(), next.getKeptLoadsMap());
        SourceHistory schemas = LookupTables.schemasOf(
                stored.getWanted() == Wanted.FINISHED ? Optional.empty() : old.recorded(), loaded, match.renames());
        CompiledFlow compiled = probe(file, loaded, schemas.holding(match::readsTheSame), next);
        if (!file.isValid()) {
            return Step.of(Change.newBuilder(), next.build());
        }
        StoredPipeline base = next.setSuccession(ran.toBuilder().putAllRenames(match.renames()))
                .build();
        Supplier<Step> planning = () ->
                update(old, match, compiled, base, reloads && flow.tables().size() > base.getKeptLoadsCount());
        Step step = planning.get();
        return new Step(step.change, step.next, Optional.of(planning));
    }

    private Step update(
            ManagedPipeline old, NodeMatch match, CompiledFlow compiled, StoredPipeline base, boolean reloads) {
        StoredPipeline stored = old.stored();
        StateOutcome outcome = StateOutcome.of(old, match, compiled);
        boolean discards = outcome.state() == Change.State.DISCARDED;
        boolean staysStopped = stored.getWanted() == Wanted.STOPPED;
        StoredPipeline.Builder next = base.toBuilder()
                .setWanted(staysStopped ? Wanted.STOPPED : Wanted.RUNNING)
                .setRebuilds(outcome.state() == Change.State.REBUILT)
                .addAllDropped(outcome.dropped());
        if (discards) {
            next.setJournal(stored.getJournal() + 1)
                    .setLoad(0)
                    .setEdits(0)
                    .clearKeptLoads()
                    .clearSuccession();
        } else {
            next.setJournal(stored.getJournal())
                    .getSuccessionBuilder()
                    .setVersions(old.versions())
                    .putAllOrigins(outcome.origins());
        }
        Set<String> written = new TreeSet<>(stored.getEarlierTargetsList());
        written.addAll(match.old().serverTargets());
        next.addAllEarlierTargets(written);
        Set<String> losses = new LinkedHashSet<>(outcome.losses());
        if (discards) {
            losses.addAll(RepeatedRows.in(written, match.next()));
            losses.addAll(repeatsOfDeleted(match.next()));
        }
        losses.addAll(OutputPlan.losses(
                discards ? unusedJournal(old.name) : old.journal(),
                compiled.pipeline().graph(),
                next.getSuccession().getRenamesMap()));
        next.getSuccessionBuilder().addAllLosses(losses);
        List<String> notes = new ArrayList<>(outcome.notes());
        if (reloads && !discards) {
            notes.add("its tables are loaded anew");
        }
        if (stored.getReferenceFilesCount() > 0
                && base.getReferenceFilesCount() > 0
                && !stored.getReferenceFilesList().equals(base.getReferenceFilesList())) {
            notes.add("its MaxMind files have changed");
        }
        if (staysStopped) {
            notes.add("it stays stopped");
        }
        return Step.of(
                change(old.name, Change.Action.UPDATE, outcome.state())
                        .setReason(String.join("; ", notes))
                        .addAllLosses(losses),
                next.build());
    }

    /**
     * Whether the journal's inputs can take the tables' files as they are now, which keeps earlier loads of use to a rebuild. After a bad
     * row they can't, since a start would take the edit for that row's correction.
     */
    private boolean takesEditedTables(CheckedFile file, ManagedPipeline old, NodeMatch match) throws IOException {
        Optional<PipelineDescription> recorded = old.recorded();
        if (recorded.isEmpty() || JournalReader.of(old.journal()).rowAtFault().isPresent()) {
            return false;
        }
        Flow flow = file.flow().atLoad(old.stored().getLoad(), old.stored().getKeptLoadsMap());
        Set<String> tables = flow.tables();
        SourceHistory schemas = LookupTables.schemasOf(recorded, flow, match.renames());
        CheckedFile trial = CheckedFile.read(file.file());
        CompiledFlow compiled = PipelineChecker.probe(
                trial,
                flow,
                checker.host(schemas.holding(source -> !tables.contains(source) && match.readsTheSame(source))),
                open -> {});
        return trial.isValid()
                && tables.stream()
                        .allMatch(table -> schemas.schemaOf(table)
                                .equals(Optional.ofNullable(compiled.rows().get(table))
                                        .map(rows -> rows.part().schema())))
                && UpgradePlan.reloadsTables(compiled.pipeline().graph());
    }

    /** The version that the journal is of, which is an earlier one if the present one has never started, and the renames stated since. */
    private Succession successionAfter(ManagedPipeline old, Flow next) {
        StoredPipeline stored = old.stored();
        Succession ran = old.succession(stored)
                .filter(Succession::hasFile)
                .orElse(Succession.newBuilder()
                        .setFile(stored.getFile())
                        .setFolder(stored.getFolder())
                        .build());
        Map<String, String> stated = new TreeMap<>(ran.getStatedRenamesMap());
        renames.forEach((from, to) -> {
            // Names that are no node's may be those of a query's views, which the engine knows.
            if (old.flow().node(from).isPresent() == next.node(to).isPresent()) {
                stated.put(NodeMatch.oldIdOf(from, ran.getRenamesMap()), to);
            }
        });
        return Succession.newBuilder()
                .setFile(ran.getFile())
                .setFolder(ran.getFolder())
                .putAllStatedRenames(stated)
                .build();
    }

    /** For a version that starts from nothing: the topics and tables that a deleted pipeline has filled from a stream that it reads. */
    private List<String> repeatsOfDeleted(PlacedFlow next) {
        Set<String> written = new HashSet<>();
        for (StoredPipeline gone : next.serverTargets().isEmpty() ? List.<StoredPipeline>of() : deleted) {
            PlacedFlow last = placed(gone.getFile(), gone.getFolder());
            Succession ran = gone.getSuccession();
            if (next.sharesStreamWith(last)
                    || (ran.hasFile() && next.sharesStreamWith(placed(ran.getFile(), ran.getFolder())))) {
                written.addAll(last.serverTargets());
                written.addAll(gone.getEarlierTargetsList());
            }
        }
        return RepeatedRows.in(written, next);
    }

    private PlacedFlow placed(PipelineFile file, String folder) {
        return new PlacedFlow(
                CheckedFile.read(file).flow(), checker.in(Path.of(folder)).places());
    }

    /** Journals are numbered from 1. */
    private Path unusedJournal(String name) {
        return scheduler.host.data().journalOf(name, 0);
    }

    private CompiledFlow probe(CheckedFile file, Flow flow, SourceHistory past, StoredPipeline.Builder next) {
        ServerHost ends = checker.host(past);
        boolean badRowsFail =
                !flow.settings().is("onError", "drop") && !flow.settings().has("deadLetter");
        CompiledFlow compiled = PipelineChecker.probe(
                file, flow, ends, open -> LookupTables.readThrough(flow.tables(), badRowsFail, open, file));
        next.addAllWritten(ends.written()).addAllRead(ends.read());
        compiled.pipeline().graph().referenceFiles().forEach(used -> next.addReferenceFiles(used.sha256()));
        return compiled;
    }
}
