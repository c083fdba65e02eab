package io.millrace.engine.internal.job;

import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.state.internal.PagePool;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Job}: a plan, the driver that runs it, and the thread that reads its sources. */
public final class RunningJob implements Job {
    static final System.Logger LOG = System.getLogger("io.millrace.engine");

    /** Long enough for a source that can be interrupted to be closed by its own thread. */
    private static final long FEEDER_EXIT_MS = 200;

    private final Plan plan;
    private final Lifecycle lifecycle;
    private final PagePool pool;
    private final Outlets outlets;
    private final Driver driver;
    private final List<Input> inputs;
    private final boolean readsSources;
    private volatile @Nullable Thread feeder;

    private RunningJob(Plan plan, JobClock clock, Outlets outlets, boolean readsSources) {
        this.readsSources = readsSources;
        this.plan = plan;
        this.lifecycle = new Lifecycle(plan.name());
        this.pool = new PagePool(plan.settings().stateLimitBytes());
        this.outlets = outlets;
        this.driver = plan.settings().rings() == null
                ? new InlineDriver(plan, lifecycle, pool, clock, outlets)
                : new StagedDriver(plan, lifecycle, pool, clock, outlets);
        this.inputs = driver.sequencer().inputs();
    }

    public static Job start(Plan plan) {
        return start(plan, JobClock.system());
    }

    public static Job start(Plan plan, JobClock clock) {
        plan.warnings().forEach(warning -> LOG.log(System.Logger.Level.WARNING, warning));
        try {
            RunningJob job = new RunningJob(plan, clock, new Outlets(plan, SinkNode::sink), true);
            job.driver.start();
            job.startFeeder();
            return job;
        } catch (RuntimeException e) {
            plan.inputs().forEach(SourceFeeder::closeQuietly);
            throw e;
        }
    }

    /** A job that touches none of the plan's sources and sinks. Publishers feed every input, and each sink has a stand-in, by its name. */
    public static Job startIsolated(Plan plan, JobClock clock, Function<String, Sink> standIns) {
        RunningJob job = new RunningJob(
                plan,
                clock,
                new Outlets(plan, node -> node.sink() == null ? null : standIns.apply(node.name())),
                false);
        job.driver.start();
        return job;
    }

    @Override
    public JobState state() {
        return lifecycle.state();
    }

    @Override
    public Publisher publisher(String name) {
        Input input = Metrics.named(name, inputs, Input::name);
        if (readsSources && input.node().source() != null) {
            throw new IllegalArgumentException(
                    "input '" + name + "' is read from a source: declare it with a schema to publish to it");
        }
        return new InputPublisher(input, CountedIntake.of(input, driver.newIntake(input)), plan.settings());
    }

    @Override
    public JobMetrics metrics() {
        return new Metrics(
                inputs.stream().map(input -> input.counters().snapshot()).toList(),
                outlets.rowsOut(),
                driver.sequencer().trace().badResults(),
                driver.sequencer().trace().lateResults(),
                pool.usedBytes());
    }

    @Override
    public void poll() {
        driver.poll();
        lifecycle.throwIfFailed();
    }

    @Override
    public Optional<JobFailedException> failure() {
        return lifecycle.failure();
    }

    @Override
    public void awaitEnd() throws InterruptedException {
        refuseCallback("wait for");
        lifecycle.awaitEnd();
        lifecycle.throwIfFailed();
    }

    @Override
    public void close() {
        refuseCallback("close");
        driver.stop(plan.settings().closeTimeout());
        awaitFeeder();
        lifecycle.throwIfFailed();
    }

    private void refuseCallback(String action) {
        if (driver.isInCallback()) {
            throw lifecycle.fromCallback(action);
        }
    }

    private void startFeeder() {
        List<Input> sourced =
                inputs.stream().filter(input -> input.node().source() != null).toList();
        if (sourced.isEmpty()) {
            return;
        }
        SourceFeeder sources =
                new SourceFeeder(sourced, driver, lifecycle, plan.settings().maxRowBytes());
        Thread thread = Threads.helper(
                "millrace-" + plan.name() + "-sources", () -> feed(sources, sourced.size() == inputs.size()));
        feeder = thread;
        thread.start();
        lifecycle.whenEnded(() -> {
            if (!sources.isClosed()) {
                // On a thread of its own, since closing a reader can wait for the very read that is stuck.
                Threads.helper(thread.getName() + "-closer", () -> {
                            thread.interrupt();
                            awaitFeeder();
                            sources.closeSources();
                        })
                        .start();
            }
        });
        sources.awaitTables();
    }

    private void feed(SourceFeeder sources, boolean onlySources) {
        try {
            if (sources.feed() && onlySources) {
                // No time limit: nobody asked to close, and a slow reader of the results is no failure.
                driver.stop(ChronoUnit.FOREVER.getDuration());
            }
        } catch (Throwable cause) {
            lifecycle.fail(Thread.currentThread().getName(), 0, cause);
            driver.stop(plan.settings().closeTimeout());
        }
    }

    private void awaitFeeder() {
        Thread thread = feeder;
        if (thread == null) {
            return;
        }
        try {
            thread.join(FEEDER_EXIT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
