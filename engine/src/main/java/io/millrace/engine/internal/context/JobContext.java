package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.NodeWatcher;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.RetryBackoff;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.tap.Taps;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.UsersCallback;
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
 * @param observer set before the job is built, if at all
 */
public record JobContext(
        Plan plan,
        Purpose purpose,
        PagePool pool,
        JobClock clock,
        JobCounters counters,
        Specializer specializer,
        JobLifecycle lifecycle,
        JournalAccess journal,
        List<StageState> stageStates,
        Map<String, SinkDigest> digests,
        AtomicReference<@Nullable CheckpointBarrier> barrier,
        WatermarkHolds holds,
        Taps taps,
        Decisions decisions,
        AtomicReference<StepObserver> observer) {
    /** What a job is run for. */
    public enum Purpose {
        LIVE,
        WARM_UP,
        TEST,
        REPLAY
    }

    /** For a job with no journal. */
    public static JobContext of(Plan plan, Purpose purpose, JobClock clock) {
        return of(plan, purpose, clock, new JournalAccess.None(plan.name()));
    }

    public static JobContext of(Plan plan, Purpose purpose, JobClock clock, JournalAccess journal) {
        return of(plan, purpose, clock, journal, new JobCounters(plan));
    }

    /** The context of the version that an update builds. See {@link JobCounters#next}. */
    public JobContext next(Plan nextPlan, JournalAccess nextJournal, Map<Node, Node> before) {
        return of(nextPlan, purpose, clock.forNextVersion(), nextJournal, counters.next(nextPlan, before));
    }

    private static JobContext of(
            Plan plan, Purpose purpose, JobClock clock, JournalAccess journal, JobCounters counters) {
        Taps taps = new Taps();
        if (journal.isDurable()) {
            taps.enable(plan.nodes());
        }
        return new JobContext(
                plan,
                purpose,
                new PagePool(
                        plan.settings().stateLimitBytes(),
                        plan.settings().stateBudget()::take,
                        plan.settings().stateBudget()::giveBack),
                clock,
                counters,
                new Specializer(),
                new JobLifecycle(plan.name()),
                journal,
                new ArrayList<>(),
                new HashMap<>(),
                new AtomicReference<>(),
                new WatermarkHolds(),
                taps,
                new Decisions(),
                new AtomicReference<>(StepObserver.NONE));
    }

    /** Whether a warm-up has run the code that its steps share with other jobs. */
    public boolean isWarm() {
        return plan.nodes().get(0).compiler().isWarm();
    }

    /** Whether it gets code of its own, as it does if rows are published to it. Reading a source or a journal dwarfs the gain. */
    public boolean specializes() {
        return purpose == Purpose.LIVE && plan.inputs().stream().anyMatch(input -> input.source() == null);
    }

    /** A specialized copy of a step if the job {@link #specializes}, and else the step itself. */
    public <T> T specialized(T step, Class<T> type) {
        return specializes() ? specializer.specialize(step, type) : step;
    }

    /** The instance through which other steps call an operator. Warmed-up code goes on calling warmed-up code. */
    public Operator portOf(Operator operator) {
        return isWarm() ? operator : specialized(operator, Operator.class);
    }

    /** Whether to check that this function keeps no row past its call, as a test does with a user's. */
    public boolean checksRowsOf(Object function) {
        return purpose == Purpose.TEST
                && (function instanceof UsersCallback || plan.code().functions().contains(function.getClass()));
    }

    /** Whether each sink's rows are digested, to be recorded or compared with what was. */
    public boolean keepsDigests() {
        return journal.isDurable() || purpose == Purpose.REPLAY;
    }

    /** Whether the job has no threads, and never waits. */
    public boolean isolated() {
        return purpose == Purpose.TEST || purpose == Purpose.REPLAY;
    }

    /** Finds a node by the name that it had when the job was built. It throws {@link IllegalArgumentException} if there is none. */
    public Node node(String name) {
        return MetricsSnapshot.named(
                "step", name, plan.nodes(), each -> counters.step(each).name());
    }

    /** Null for a node with none, and for a job whose rows are not the real ones. */
    public @Nullable NodeWatcher watcherOf(Node node) {
        return purpose == Purpose.LIVE || purpose == Purpose.TEST ? node.watcher() : null;
    }

    /** Keeps rows the step's interval apart. A warm-up runs the same code, and never waits. */
    public RateLimiter newRateLimiter(StepWork.Pace pace) {
        return new RateLimiter(purpose == Purpose.WARM_UP ? 0 : pace.intervalNs(), clock);
    }

    /** For a step that talks to a server. */
    public RetryBackoff newBackoff(Node node) {
        return new RetryBackoff(
                node.name(),
                counters.step(node).outage(),
                clock,
                plan.settings().retryFor());
    }

    /** Adds the state of one more thread. */
    public StageState newStageState() {
        StageState stageState = new StageState();
        stageStates.add(stageState);
        return stageState;
    }

    /** Ends a job whose stages are all done: it frees the pages, and closes the journal. */
    public void release() {
        try {
            pool.close();
        } finally {
            journal.close();
            lifecycle.end();
        }
    }

    /** Frees the state of a job that never started. */
    public void discard() {
        counters.closeStores();
        pool.close();
    }
}
