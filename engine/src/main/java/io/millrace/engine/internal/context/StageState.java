package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.FanOut;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.operators.internal.transform.UnionOperator;
import io.millrace.row.Schema;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.agrona.collections.MutableLong;

/** All that one of a job's threads remembers, under the names that a checkpoint gives it. It is filled as the job is built. */
public final class StageState {
    private static final String ROW_NUMBER_KEY = "rows/";

    public final Map<String, Persistent> fields = new LinkedHashMap<>();

    /** A checkpoint adds up those of one name over all threads. */
    public final Map<String, Counter> counts = new LinkedHashMap<>();

    public final List<StepState> steps = new ArrayList<>();

    /** How many fields each step saved last. A large one has thousands. */
    private final IdentityHashMap<StepState, Integer> fieldCounts = new IdentityHashMap<>();

    public final Map<Node, UnionOperator> unions = new HashMap<>();
    public final List<SinkWriter> sinkWriters = new ArrayList<>();

    /** Clears what is kept only from one checkpoint to the next. */
    public final List<Runnable> atCheckpoint = new ArrayList<>();

    /**
     * One partition of a step's state.
     *
     * @param stored the schemas of the rows in the store
     * @param maker makes another such operator, that sends nothing on
     */
    public record StepState(
            OperatorNode node,
            int partition,
            StateStore store,
            StateLayout layout,
            List<Schema> stored,
            Stateful operator,
            Function<OperatorContext, Stateful> maker)
            implements Persistent {
        @Override
        public void persist(SavedFields saved) {
            store.persist(saved);
            operator.persist(saved);
        }
    }

    /** Takes in an operator, if it remembers anything. */
    public void hold(
            OperatorNode node, int partition, OperatorContext context, List<Schema> stored, Operator operator) {
        if (node.work() instanceof StepWork.ByOperator work && work.spec() instanceof StatefulSpec spec) {
            steps.add(new StepState(
                    node,
                    partition,
                    context.store(),
                    spec.layout(),
                    stored,
                    (Stateful) operator,
                    other -> detached(spec, other)));
        }
    }

    /** An operator that sends nothing on. */
    public static Stateful detached(StatefulSpec spec, OperatorContext context) {
        return (Stateful)
                OperatorFactory.create(spec, context, Edge.of(context.compiler(), new Counter(), FanOut.of(List.of())));
    }

    /** Takes in the count of the rows that have been numbered for a step. */
    public void holdRowNumber(OperatorNode node, MutableLong number) {
        fields.put(ROW_NUMBER_KEY + node.name(), saved -> number.set(saved.keep(number.get())));
    }

    /** Goes through a checkpoint before the job begins, so that the first real one finds its code loaded. */
    public void rehearse() {
        try (CheckpointBarrier barrier = new CheckpointBarrier(1)) {
            saveOwnTo(barrier);
        }
    }

    /** For the thread itself, between two entries. It copies no page. */
    public void saveTo(CheckpointBarrier barrier) {
        for (SinkWriter sinkWriter : sinkWriters) {
            sinkWriter.saveTo(barrier);
        }
        if (barrier.saves()) {
            saveOwnTo(barrier);
            for (Runnable clear : atCheckpoint) {
                clear.run();
            }
        }
        barrier.arrive();
    }

    /** Puts these keyed steps' state in the place of what another runner of the same pipeline has added. */
    public void replaceIn(CheckpointBarrier barrier, Set<String> names) {
        for (StepState step : steps) {
            String name = step.node.name();
            if (names.contains(name)) {
                barrier.stores().stream()
                        .filter(frozen -> frozen.step().node() == step.node)
                        .toList()
                        .forEach(frozen -> {
                            barrier.stores().remove(frozen);
                            frozen.pages().close();
                        });
                barrier.put(new CheckpointBarrier.Frozen(step, SavedFields.save(step), step.store.snapshot()));
                Optional.ofNullable(fields.get(ROW_NUMBER_KEY + name))
                        .ifPresent(number -> barrier.put(ROW_NUMBER_KEY + name, SavedFields.save(number)));
            }
        }
    }

    private void saveOwnTo(CheckpointBarrier barrier) {
        for (Map.Entry<String, Persistent> entry : fields.entrySet()) {
            barrier.put(entry.getKey(), SavedFields.save(entry.getValue()));
        }
        for (Map.Entry<String, Counter> entry : counts.entrySet()) {
            barrier.add(entry.getKey(), entry.getValue().get());
        }
        for (StepState step : steps) {
            long[] saved = SavedFields.save(step, fieldCounts.getOrDefault(step, 0));
            fieldCounts.put(step, saved.length);
            barrier.put(new CheckpointBarrier.Frozen(step, saved, step.store.snapshot()));
        }
    }
}
