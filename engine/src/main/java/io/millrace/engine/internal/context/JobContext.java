package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.RetryBackoff;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.Specializer;
import io.millrace.state.internal.PagePool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What all the threads of one job share. The collections are filled as the job is built.
 *
 * @param barrier the checkpoint on its way, of which there is one at a time
 */
public record JobContext(
        Plan plan,
        Purpose purpose,
        PagePool pool,
        JobClock clock,
        JobCounters counters,
        Specializer specializer,
        JobLifecycle lifecycle,
        @Nullable JournalAccess journaling,
        List<StageState> holdings,
        Map<String, SinkDigest> tallies,
        AtomicReference<@Nullable CheckpointBarrier> barrier) {
    /** What a job is run for. */
    public enum Purpose {
        LIVE,
        WARM_UP,
        TEST,
        REPLAY
    }

    public static JobContext of(Plan plan, Purpose purpose, JobClock clock, @Nullable JournalAccess journaling) {
        return new JobContext(
                plan,
                purpose,
                new PagePool(plan.settings().stateLimitBytes()),
                clock,
                new JobCounters(plan),
                new Specializer(),
                new JobLifecycle(plan.name()),
                journaling,
                new ArrayList<>(),
                new HashMap<>(),
                new AtomicReference<>());
    }

    /** Whether a warm-up has run the code that its steps share with other jobs. */
    public boolean isWarm() {
        return plan.nodes().get(0).compiler().isWarm();
    }

    /** Whether it gets code of its own, as it does if rows are published to it. Reading a source or a journal dwarfs the gain. */
    public boolean specializes() {
        return purpose == Purpose.LIVE && plan.inputs().stream().anyMatch(input -> input.source() == null);
    }

    /** A step with that code, if it gets any. */
    public <T> T specialized(T step, Class<T> type) {
        return specializes() ? specializer.specialize(step, type) : step;
    }

    /** What to call an operator by. The warm code goes on calling warm code. */
    public Operator portOf(Operator operator) {
        return isWarm() ? operator : specialized(operator, Operator.class);
    }

    /** Whether the job has no threads, and never waits. */
    public boolean isolated() {
        return purpose == Purpose.TEST || purpose == Purpose.REPLAY;
    }

    /** By the name that it had when the job was built. It throws {@link IllegalArgumentException} if there is none. */
    public Node node(String name) {
        return MetricsSnapshot.named(
                "step", name, plan.nodes(), each -> counters.step(each).name());
    }

    /** Null for a node with none, and for a job whose rows are not the real ones. */
    public @Nullable NodeWatcher watcherOf(Node node) {
        return purpose == Purpose.LIVE || purpose == Purpose.TEST ? node.watcher() : null;
    }

    /** Keeps rows this far apart. A warm-up runs the same code, and never waits. */
    public RateLimiter newPacer(StepWork.Pace pace) {
        return new RateLimiter(purpose == Purpose.WARM_UP ? 0 : pace.intervalNs(), clock);
    }

    /** For a step that talks to a server. */
    public RetryBackoff newRetries(Node node) {
        return new RetryBackoff(
                node.name(),
                counters.step(node).outage(),
                clock,
                plan.settings().retryFor());
    }

    /** For one more thread. */
    public StageState newHolding() {
        StageState stageState = new StageState();
        holdings.add(stageState);
        return stageState;
    }

    /** Frees the state of a job that never started. */
    public void discard() {
        counters.closeStores();
        pool.close();
    }
}
