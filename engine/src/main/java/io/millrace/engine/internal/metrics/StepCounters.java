package io.millrace.engine.internal.metrics;

import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The live counts of one step. Each thread that runs it adds a counter and a store of its own before the job starts. */
public final class StepCounters {
    private final String name;
    private final Counter late = new Counter();
    private final Counter bad = new Counter();
    private final Counter shed;
    private final OutageCounters outage;
    private final SinkCounters sink;
    private final List<Stateful> operators = new ArrayList<>();
    private final List<Counter> outs = new ArrayList<>();
    private final List<StateStore> stores = new ArrayList<>();

    /** {@code earlier} are those of the same input or sink in the version before, which its source or its sink goes on raising. */
    StepCounters(String name, @Nullable StepCounters earlier) {
        this.name = name;
        this.shed = earlier == null ? new Counter() : earlier.shed;
        this.outage = earlier == null ? new OutageCounters() : earlier.outage;
        this.sink = earlier == null ? new SinkCounters(shed) : earlier.sink.next();
    }

    /** For a sink or a reply, as an update switches to its version: its rows count on from those of the one before, if there is one. */
    public void goOnFrom(@Nullable StepCounters earlier) {
        long rows = 0;
        if (earlier != null) {
            for (Counter out : earlier.outs) {
                rows += out.get();
            }
            sink.restored().restore(earlier.sink.restored().get() + rows);
        }
        sink.settle();
    }

    public String name() {
        return name;
    }

    public Counter late() {
        return late;
    }

    public Counter bad() {
        return bad;
    }

    /** The possible repeats that a sink was spared, or the rows that never reached its server. */
    public Counter shed() {
        return shed;
    }

    public OutageCounters outage() {
        return outage;
    }

    /** All zero unless the step is a sink. */
    public SinkCounters sink() {
        return sink;
    }

    /** Takes in one thread's operator, which may hold results until the watermark comes. */
    public void add(Operator operator) {
        if (operator instanceof Stateful stateful) {
            operators.add(stateful);
        }
    }

    /** One for each thread that runs it. */
    public List<Counter> outs() {
        return List.copyOf(outs);
    }

    public Counter newOut() {
        Counter out = new Counter();
        outs.add(out);
        return out;
    }

    /** Counts the rows on their way to the step's readers. */
    public Edge counting(Node node, Operator readers, Map<String, Counter> saved) {
        Counter out = newOut();
        saved.put("out/" + name, out);
        return Edge.of(node.compiler(), out, readers);
    }

    public StateStore newStore(PagePool pool) {
        StateStore store = new StateStore(name, pool);
        stores.add(store);
        return store;
    }

    void closeStores() {
        stores.forEach(StateStore::close);
    }

    long rowsOut() {
        return outs.stream().mapToLong(Counter::get).sum() + sink.rowsOut();
    }

    long nextResultNs() {
        return operators.stream().mapToLong(Stateful::nextResultNs).min().orElse(Operator.END_OF_TIME);
    }

    long stateBytes() {
        return stores.stream().mapToLong(StateStore::liveBytes).sum();
    }
}
