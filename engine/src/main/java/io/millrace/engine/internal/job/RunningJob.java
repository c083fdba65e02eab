package io.millrace.engine.internal.job;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.KeyState;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.metrics.JobBeans;
import io.millrace.engine.internal.metrics.Metrics;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.time.Pacer;
import io.millrace.state.internal.StateLimitException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Job}: its parts, the driver that runs them, and the threads that read its sources. */
public final class RunningJob implements Job {
    static final System.Logger LOG = System.getLogger("io.millrace.engine");

    private final JobParts parts;
    private final Lifecycle lifecycle;
    private final Driver driver;
    private final Feeders feeders;

    private RunningJob(JobParts parts, Function<SinkNode, @Nullable Sink> sinkOf) {
        Outlets outlets = new Outlets(parts, sinkOf);
        this.parts = parts;
        this.lifecycle = parts.lifecycle();
        this.driver = parts.plan().settings().rings() == null
                ? new InlineDriver(parts, outlets)
                : new StagedDriver(parts, outlets);
        this.feeders = new Feeders(parts, driver);
    }

    public static Job start(Plan plan) {
        return start(plan, JobClock.system());
    }

    public static Job start(Plan plan, JobClock clock) {
        plan.warnings().forEach(warning -> LOG.log(System.Logger.Level.WARNING, warning));
        JobParts parts = JobParts.of(plan, clock, false);
        try {
            plan.inputs().forEach(SourceFeeder::open);
            RunningJob job = create(parts, SinkNode::sink);
            job.driver.start();
            job.feeders.start();
            return job;
        } catch (RuntimeException e) {
            plan.inputs().forEach(SourceFeeder::closeQuietly);
            throw e;
        }
    }

    /** A job that touches none of the plan's sources and sinks. Publishers feed every input, and each sink has a stand-in, by its name. */
    public static Job startIsolated(Plan plan, JobClock clock, Function<String, Sink> standIns) {
        RunningJob job = create(
                JobParts.of(plan, clock, true), node -> node.sink() == null ? null : standIns.apply(node.name()));
        job.driver.start();
        return job;
    }

    private static RunningJob create(JobParts parts, Function<SinkNode, @Nullable Sink> sinkOf) {
        try {
            RunningJob job = new RunningJob(parts, sinkOf);
            if (parts.plan().settings().jmx()) {
                parts.lifecycle().whenEnded(JobBeans.register(parts.plan().name(), job)::close);
            }
            return job;
        } catch (RuntimeException e) {
            parts.counters().closeStores();
            parts.pool().close();
            throw e instanceof StateLimitException
                    ? new InvalidPipelineException(String.valueOf(e.getMessage()), e)
                    : e;
        }
    }

    @Override
    public JobState state() {
        return lifecycle.state();
    }

    @Override
    public Publisher publisher(String name) {
        Input input = Metrics.named("input", name, driver.sequencer().inputs(), Input::name);
        if (!parts.isolated() && input.node().source() != null) {
            throw new IllegalArgumentException(
                    "input '" + name + "' is read from a source: declare it with a schema to publish to it");
        }
        Publisher publisher = new InputPublisher(
                input,
                CountedIntake.of(input, driver.newIntake(input)),
                parts.plan().settings());
        Pacer pacer = input.pacer();
        return pacer == null ? publisher : new PacedPublisher(publisher, pacer, input, lifecycle);
    }

    @Override
    public JobMetrics metrics() {
        return parts.counters().snapshot(parts.clock().peekNs(), parts.pool().usedBytes(), driver.stages());
    }

    @Override
    public KeyState readState(String step, @Nullable Object... key) {
        refuseCallback("read the state of");
        return new StateReader(parts, driver).read(step, key);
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
        driver.stop(feeders.drain(parts.plan().settings().closeTimeout()));
        feeders.awaitExit();
        lifecycle.throwIfFailed();
    }

    private void refuseCallback(String action) {
        if (driver.isInCallback() || lifecycle.isInCall()) {
            throw lifecycle.fromCallback(action);
        }
    }
}
