package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.graph.Work;
import io.millrace.journal.internal.Folder;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Loads a checkpoint into a job that has been built and has not begun. */
final class Restorer {
    private final Folder folder;
    private final Checkpoint checkpoint;
    private final JobParts parts;
    private final Map<String, List<Holding.StepState>> steps;

    Restorer(Folder folder, Checkpoint checkpoint, JobParts parts, Predicate<String> loads) {
        this.folder = folder;
        this.checkpoint = checkpoint;
        this.parts = parts;
        this.steps = parts.holdings().stream()
                .flatMap(holding -> holding.steps.stream())
                .filter(step -> loads.test(step.node().name()))
                .sorted(Comparator.comparingInt(Holding.StepState::partition))
                .collect(Collectors.groupingBy(step -> step.node().name(), LinkedHashMap::new, Collectors.toList()));
    }

    /** Restores all that fits, and returns the names of what didn't. Unless those are all droppable, it throws first. */
    Set<String> restore(Description saved, Description now, Set<String> droppable, Sequencer sequencer)
            throws IOException {
        Map<String, String> misfits = misfits(saved, now);
        List<String> refused = misfits.entrySet().stream()
                .filter(misfit -> !droppable.contains(misfit.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        if (!refused.isEmpty()) {
            throw Differences.refusal(folder, refused);
        }
        Manifest manifest = checkpoint.manifest();
        Set<String> counted = new HashSet<>();
        for (Holding holding : parts.holdings()) {
            holding.fields.forEach((name, owner) -> Optional.ofNullable(
                            manifest.fields().get(name))
                    .filter(values -> !misfits.containsKey(name.substring(name.indexOf('/') + 1)))
                    .ifPresent(values -> Fields.load(owner, values)));
            holding.counts.forEach((name, counter) ->
                    counter.restore(counted.add(name) ? manifest.counts().getOrDefault(name, 0L) : 0));
        }
        for (Map.Entry<String, List<Holding.StepState>> step : steps.entrySet()) {
            Manifest.Step old = manifest.steps().get(step.getKey());
            if (old != null && !misfits.containsKey(step.getKey())) {
                restore(step.getValue(), old);
            }
        }
        sequencer.trace().standAt(checkpoint.name().sequence());
        if (!saved.fingerprint().equals(now.fingerprint())) {
            sequencer.pipelineChanged();
        }
        return misfits.keySet();
    }

    /** By the name of each step or input whose saved state the job has no place for. */
    Map<String, String> misfits(Description saved, Description now) {
        Map<String, String> misfits = Differences.ofState(saved, now);
        checkpoint.manifest().steps().forEach((name, old) -> {
            List<Holding.StepState> own = steps.get(name);
            for (int i = 0;
                    own != null
                            && !misfits.containsKey(name)
                            && i < old.stored().size();
                    i++) {
                RowWidener.clash(old.stored().get(i), own.get(0).stored().get(i), true)
                        .ifPresent(clash -> misfits.put(name, "in the rows that '" + name + "' keeps, " + clash));
            }
        });
        return misfits;
    }

    private void restore(List<Holding.StepState> partitions, Manifest.Step old) throws IOException {
        Holding.StepState first = partitions.get(0);
        String name = first.node().name();
        if (partitions.size() == old.partitions().size() && first.stored().equals(old.stored())) {
            for (Holding.StepState partition : partitions) {
                load(name, partition, old);
            }
            return;
        }
        List<Holding.StepState> olds = new ArrayList<>();
        // The old copy lives only until it has been read, and so has no part in the job's limit.
        try (PagePool pool = new PagePool(Long.MAX_VALUE);
                Closeable freeing = () -> olds.forEach(each -> each.store().close())) {
            for (int i = 0; i < old.partitions().size(); i++) {
                StateStore store = new StateStore(name, pool);
                olds.add(new Holding.StepState(
                        first.node(),
                        i,
                        store,
                        old.stored(),
                        first.maker()
                                .apply(new OldContext(
                                        store,
                                        old.stored().iterator(),
                                        old.partitions().size() > 1)),
                        first.maker()));
                load(name, olds.get(i), old);
            }
            for (Holding.StepState partition : partitions) {
                Predicate<FlatRow> share = first.node().work() instanceof Work.Keyed keyed
                        ? keyed.spec().keyings().get(0).share(partition.partition(), partitions.size())
                        : key -> true;
                partition
                        .operator()
                        .load(olds.stream().map(Holding.StepState::operator).toList(), share);
            }
        }
    }

    private void load(String name, Holding.StepState partition, Manifest.Step old) throws IOException {
        partition.store().restore(checkpoint.file().stream(Manifest.pagesOf(name, partition.partition())));
        Fields.load(partition, old.partitions().get(partition.partition()));
    }

    /** For an operator that is only read. */
    private record OldContext(StateStore store, Iterator<Schema> schemas, boolean isPartition)
            implements OperatorContext {
        @Override
        public Specializer specializer() {
            return new Specializer();
        }

        @Override
        public FlatRow newRow(Schema schema) {
            return FlatRow.allocate(schema, FlatRow.MAX_BYTES);
        }

        @Override
        public Schema stored(Schema schema) {
            return schemas.next();
        }

        @Override
        public void reject(FlatRow row, Throwable cause) {
            throw unused();
        }

        @Override
        public void late(FlatRow row, long timeNs) {
            throw unused();
        }

        @Override
        public void lateOnRight(FlatRow row, long timeNs) {
            throw unused();
        }

        @Override
        public void revision(int firings) {
            throw unused();
        }

        @Override
        public void endInputs() {
            throw unused();
        }

        @Override
        public long rowNumber() {
            throw unused();
        }

        @Override
        public void firing(long timeNs, long round, long rowNumber) {
            throw unused();
        }

        private static IllegalStateException unused() {
            return new IllegalStateException("an operator that is only read takes no rows");
        }
    }
}
