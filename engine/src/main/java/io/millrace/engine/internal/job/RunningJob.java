package io.millrace.engine.internal.job;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.KeyState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.UpdateOptions;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.driver.InlineDriver;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.driver.SinkWriters;
import io.millrace.engine.internal.driver.StagedDriver;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.lifecycle.UpdateWaits;
import io.millrace.engine.internal.metrics.JobBeans;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.publish.CountingChannel;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.publish.InputPublisher;
import io.millrace.engine.internal.publish.MaskingChannel;
import io.millrace.engine.internal.publish.RateLimitedPublisher;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.engine.internal.source.SourceMerger;
import io.millrace.engine.internal.source.SourceThreads;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.engine.internal.update.LiveUpdate;
import io.millrace.state.internal.StateLimitException;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Job}: its context, the driver that runs them, and the threads that read its sources. */
public final class RunningJob implements Job {

    private final String name;
    private final JobSettings settings;
    private final JobLifecycle lifecycle;
    private final JobDriver driver;
    private final SourceThreads sourceThreads;

    /** Completes once the starting thread has let go of the job. */
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    /** Held for an update, and for what has to wait for one. */
    private final ReentrantLock updating = new ReentrantLock();

    private @Nullable JobBeans beans;

    private RunningJob(JobContext jobContext, Function<SinkNode, @Nullable Sink> sinkOf) {
        SinkWriters sinkWriters = new SinkWriters(jobContext, sinkOf, node -> false, this::failAndStop);
        this.name = jobContext.plan().name();
        this.settings = jobContext.plan().settings();
        this.lifecycle = jobContext.lifecycle();

        this.driver = jobContext.plan().settings().rings() == null
                ? new InlineDriver(jobContext, sinkWriters, this::stopSoon)
                : new StagedDriver(jobContext, sinkWriters);
        this.sourceThreads = new SourceThreads(jobContext, driver);
    }

    public static Job start(Plan plan) {
        return start(plan, JobClock.system());
    }

    public static Job start(Plan plan, JobClock clock) {
        plan.warnings().forEach(warning -> JobLifecycle.LOG.log(System.Logger.Level.WARNING, warning));
        try {
            RunningJob job = prepare(plan, JobContext.Purpose.LIVE, clock, SinkNode::sink);
            try {
                job.driver.start();
                job.awaitRecovery();
                job.sourceThreads.start();
            } finally {
                job.started.complete(true);
            }
            return job;
        } catch (RuntimeException e) {
            plan.inputs().forEach(SourceMerger::closeQuietly);
            throw e;
        }
    }

    /** A job that touches none of the plan's sources and sinks. Publishers feed every input, and each sink has a stand-in, by its name. */
    public static Job startIsolated(Plan plan, JobClock clock, Function<String, Sink> standIns) {
        plan.requireMaskKey();
        RunningJob job = create(
                JobContext.of(plan.inline(plan.settings()), JobContext.Purpose.TEST, clock),
                node -> node.sink() == null ? null : standIns.apply(node.name()));
        job.driver.start();
        return job;
    }

    /** Like {@link #startIsolated}, but with the threads and the journal that the plan calls for. */
    static Job startStandIn(Plan plan, Supplier<Sink> sinks) {
        RunningJob job = prepare(
                plan, JobContext.Purpose.WARM_UP, JobClock.system(), node -> node.sink() == null ? null : sinks.get());
        job.driver.start();
        job.awaitRecovery();
        return job;
    }

    /** Does all that can be refused before a sink is opened. */
    private static RunningJob prepare(
            Plan plan, JobContext.Purpose purpose, JobClock clock, Function<SinkNode, @Nullable Sink> sinkOf) {
        plan.requireMaskKey();
        JournalAccess journal = Journals.open(plan);
        JobContext jobContext = JobContext.of(plan, purpose, clock, journal);
        try {
            if (purpose == JobContext.Purpose.LIVE) {
                plan.inputs().forEach(SourceMerger::open);
            }
            RunningJob job = create(jobContext, sinkOf);
            if (journal instanceof RestoringJournal restoring) {
                restoring.restore(job.driver.runner(), job.driver);
            }
            return job;
        } catch (RuntimeException | Error e) {
            jobContext.discard();
            journal.close();
            jobContext.lifecycle().end();
            throw e;
        }
    }

    private void awaitRecovery() {
        jobContext().journal().awaitRecovery();
        if (jobContext().purpose() == JobContext.Purpose.LIVE) {
            sourceThreads.checkIdentities();
        }
        if (lifecycle.hasFailed()) {
            driver.stop(settings.closeTimeout());
            lifecycle.throwIfFailed();
        }
    }

    /** For a sink's own thread, which the stop waits for. */
    private void failAndStop(JobFailedException cause) {
        lifecycle.fail(cause);
        stopSoon();
    }

    private void stopSoon() {
        if (settings.singleThreaded()) {
            return; // Only its one thread may stop it, which the sink's next row does.
        }
        JobThreads.helper("millrace-" + name + "-closer", () -> {
                    started.join();
                    driver.stop(ChronoUnit.FOREVER.getDuration());
                })
                .start();
    }

    private static RunningJob create(JobContext jobContext, Function<SinkNode, @Nullable Sink> sinkOf) {
        try {
            RunningJob job = new RunningJob(jobContext, sinkOf);
            if (jobContext.plan().settings().jmx()) {
                job.showBeans();
                jobContext.lifecycle().whenEnded(job::hideBeans);
            }
            return job;
        } catch (RuntimeException e) {
            jobContext.discard();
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
    public Publisher publisher(String inputName) {
        RunningVersion version = driver.version();
        JobInput input =
                MetricsSnapshot.named("input", inputName, version.runner().inputs(), JobInput::name);
        int port = version.sequencer().ports().portOf(input.index());
        if (jobContext().purpose() == JobContext.Purpose.LIVE && input.node().source() != null) {
            throw new IllegalArgumentException(
                    "input '" + inputName + "' is read from a source: declare it with a schema to publish to it");
        }
        if (version.jobContext().journal().hadEnded(input.index())) {
            throw new IllegalStateException("input '" + inputName
                    + "' ended for good before this start, and takes no more rows: " + JobRemedies.START_OVER.advice());
        }
        InputChannel channel = CountingChannel.of(input, driver.newChannel(input, port));
        Publisher publisher = InputPublisher.of(
                input, MaskingChannel.of(input.node(), settings.maxRowBytes(), channel), settings, port);
        RateLimiter rateLimiter = input.rateLimiter();
        return rateLimiter == null ? publisher : new RateLimitedPublisher(publisher, rateLimiter, input, lifecycle);
    }

    /** See {@link JobInput#awaitResults}. */
    public void awaitResults(boolean awaits) {
        driver.runner().inputs().forEach(input -> input.awaitResults(awaits));
    }

    @Override
    public JobMetrics metrics() {
        JobContext jobContext = jobContext();
        return jobContext
                .counters()
                .snapshot(jobContext.clock().peekNs(), jobContext.pool().usedBytes(), driver.stages());
    }

    @Override
    public KeyState readState(String step, @Nullable Object... key) {
        refuseCallback("read the state of");
        return new StateReader(driver)
                .read(jobContext -> StateQuery.ofKey(jobContext, step, key))
                .get(0);
    }

    @Override
    public List<KeyState> readKeys(String step, int limit) {
        refuseCallback("read the state of");
        return new StateReader(driver).read(jobContext -> StateQuery.ofKeys(jobContext, step, limit));
    }

    @Override
    public Optional<StageMetrics> backlogOf(String step) {
        RunningVersion version = driver.version();
        Node node = version.jobContext().node(step);
        List<String> threads = version.jobContext().plan().threadsEnteredAt(node).stream()
                .map(Plan.ThreadSpec::name)
                .toList();
        return version.sinkWriters()
                .queueOf(node)
                .or(() -> driver.stages().stream()
                        .filter(stage -> threads.contains(stage.name()))
                        .max(Comparator.comparingLong(StageMetrics::ringDepth)));
    }

    @Override
    public void poll() {
        driver.poll();
        lifecycle.throwIfFailed();
    }

    @Override
    public long acceptedSequence() {
        return jobContext().journal().acceptedSequence();
    }

    @Override
    public long awaitAccepted() throws InterruptedException {
        jobContext().journal().acceptedSequence(); // Refuses a job with no journal before it waits.
        refuseCallback("wait for");
        CountDownLatch reached = new CountDownLatch(1);
        driver.ask(sequencer -> {
            sequencer.commit();
            reached.countDown();
        });
        while (!reached.await(StateReader.PATIENCE_MS, TimeUnit.MILLISECONDS) && !lifecycle.hasEnded()) {
            driver.wake();
        }
        if (reached.getCount() > 0) {
            lifecycle.throwIfFailed();
        }
        return jobContext().journal().acceptedSequence();
    }

    @Override
    public long checkpoint() throws InterruptedException {
        refuseCallback("checkpoint");
        updating.lockInterruptibly();
        try {
            return jobContext().journal().checkpoint();
        } finally {
            updating.unlock();
        }
    }

    @Override
    public long update(Pipeline next, UpdateOptions options) throws InterruptedException {
        acceptedSequence(); // Refuses a job with no journal.
        refuseCallback("update");
        updating.lockInterruptibly();
        try {
            long sequence = new LiveUpdate(
                            driver, sourceThreads, lifecycle, this::stopSoon, (Graph) next.graph(), options)
                    .run();
            renewBeans();
            return sequence;
        } finally {
            updating.unlock();
        }
    }

    @Override
    public void finish() {
        refuseCallback("close");
        driver.sequencer().endInputsAtStop();
        close();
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
        driver.stop(sourceThreads.drain(settings.closeTimeout()));
        sourceThreads.awaitExit();
        lifecycle.throwIfFailed();
        // An update that is ending may have yet to close the sinks of the other version.
        if (!UpdateWaits.tryLock(updating, settings.closeTimeout())) {
            throw UpdateWaits.timedOut(name, settings.closeTimeout());
        }
        try {
            lifecycle.throwIfFailed();
        } finally {
            updating.unlock();
        }
    }

    private JobContext jobContext() {
        return driver.version().jobContext();
    }

    private synchronized void showBeans() {
        beans = JobBeans.register(name, this);
    }

    private synchronized void hideBeans() {
        if (beans != null) {
            beans.close();
            beans = null;
        }
    }

    /** Another version has other steps. */
    private synchronized void renewBeans() {
        if (beans != null) {
            hideBeans();
            showBeans();
        }
    }

    private void refuseCallback(String action) {
        // The updating thread runs the new version's functions.
        if (driver.isInCallback() || lifecycle.isInCall() || updating.isHeldByCurrentThread()) {
            throw lifecycle.fromCallback(action);
        }
    }
}
