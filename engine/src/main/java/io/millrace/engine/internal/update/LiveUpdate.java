package io.millrace.engine.internal.update;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.RestartRequiredException;
import io.millrace.engine.Source;
import io.millrace.engine.UpdateOptions;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.WatermarkHolds;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.driver.RunningVersion;
import io.millrace.engine.internal.driver.SinkWriters;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.plan.JobPlanner;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.sequence.Handover;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.engine.internal.source.SourceMerger;
import io.millrace.engine.internal.source.SourceThreads;
import io.millrace.engine.internal.tap.EarlierFilters;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.state.internal.StateLimitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** One {@link Job#update}. The thread that asks for it owns it, and no other runs on the job meanwhile. */
public final class LiveUpdate {
    private final JobDriver driver;
    private final SourceThreads sourceThreads;
    private final JobLifecycle lifecycle;
    private final Runnable stopJob;
    private final RunningVersion running;
    private final Graph graph;
    private final Plan plan;
    private final UpdateOptions options;

    /** The new pipeline's own sources, where the running ones have taken their place. */
    private final Map<InputNode, Source> spareSources = new HashMap<>();

    /** The inputs whose new sources it has opened, until the job reads them. */
    private final List<InputNode> opened = new ArrayList<>();

    /** The inputs that only the new version has, once the job expects them. */
    private int addedInputs;

    /** The lifecycle is the job's own. {@code stopJob} stops it after a failure, and doesn't wait for that. */
    public LiveUpdate(
            JobDriver driver,
            SourceThreads sourceThreads,
            JobLifecycle lifecycle,
            Runnable stopJob,
            Graph graph,
            UpdateOptions options) {
        this.sourceThreads = sourceThreads;
        this.driver = driver;
        this.lifecycle = lifecycle;
        this.stopJob = stopJob;
        this.running = driver.version();
        this.graph = graph;
        this.options = options;
        JobSettings settings = running.jobContext().plan().settings();
        this.plan = JobPlanner.plan(
                graph,
                settings.withJournal(Objects.requireNonNull(settings.journal()).with(fixesOf(options))));
        plan.requireMaskKey();
    }

    /** Returns the sequence of the switch. */
    public long run() throws InterruptedException {
        try {
            running.jobContext().taps().turnOn();
            return update();
        } catch (RuntimeException e) {
            // An interrupt also shows as the failure of whatever file was being written.
            if (!hasSwitched() && Thread.interrupted()) {
                InterruptedException interrupt = new InterruptedException(
                        "the update of job '" + plan.name() + "' was interrupted, and the old version runs on");
                interrupt.addSuppressed(e);
                throw interrupt;
            }
            throw e;
        } finally {
            if (hasSwitched()) {
                graph.noteSourcesTaken();
                spareSources.forEach((input, source) -> SourceMerger.closeQuietly(input.name(), source));
                running.retire();
            } else {
                running.jobContext().taps().turnOff();
                spareSources.forEach(InputNode::readFrom);
                sourceThreads.expect(-addedInputs);
            }
            opened.forEach(SourceMerger::closeQuietly);
        }
    }

    private long update() throws InterruptedException {
        RestoringJournal journal = (RestoringJournal) running.jobContext().journal();
        check();
        try (Handover handover = journal.handOver(plan, this::check)) {
            EndpointMatch match = match(handover);
            shareSources(match);
            if (!handover.warmUp(earlierFilters(handover, match))) {
                return switchBy(handover, match);
            }
        }
        // The state comes from a checkpoint after the warm-up, so that few entries are played in silence.
        try (Handover handover = journal.handOver(plan, this::check)) {
            return switchBy(handover, match(handover));
        }
    }

    private EndpointMatch match(Handover handover) {
        return new EndpointMatch(running, plan, handover::newNameOf, options.kept());
    }

    /** A rebuild computes all state by the new filters. */
    private EarlierFilters earlierFilters(Handover handover, EndpointMatch match) {
        return options.rebuilds() ? EarlierFilters.NONE : FilterMatch.of(running.jobContext(), plan, handover, match);
    }

    @SuppressWarnings("ReferenceEquality") // A source is known by its identity.
    private void shareSources(EndpointMatch match) {
        for (InputNode input : plan.inputs()) {
            Source own = input.source();
            Source shared = match.before.get(input) instanceof InputNode was ? was.source() : null;
            if (own != null && shared != null && own != shared) {
                try {
                    own.checkStandIn(shared);
                } catch (IOException unfit) {
                    throw new InvalidPipelineException(Diagnostic.of(unfit));
                }
                spareSources.put(input, own);
                input.readFrom(shared);
            }
        }
    }

    private long switchBy(Handover handover, EndpointMatch match) {
        plan.warnings().forEach(warning -> JobLifecycle.LOG.log(System.Logger.Level.WARNING, warning));
        RunningVersion next = build(handover, match);
        try {
            List<SinkWriter> newSinks = next.sinkWriters().byNode().entrySet().stream()
                    .filter(each -> !match.open.containsKey(each.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            handover.restore(next.runner(), newSinks);
            Switchover switchover = new Switchover(
                    driver,
                    lifecycle,
                    next,
                    handover,
                    new Carryover(running, next, match, options.rebuilds()),
                    new SilentStretch(running.jobContext(), next.jobContext(), handover, match, options.rebuilds()),
                    this::check);
            switchover.rehearse();
            next.startBehind();
            switchover.catchUp();
            openSources(match);
            next.sinkWriters().openAll();
            check();
            handover.announce(newSinks);
            return finish(switchover, handover);
        } catch (JobFailedException e) {
            if (hasSwitched()
                    || lifecycle.hasFailed()
                    || !next.jobContext().taps().hasOverruled()) {
                throw e;
            }
            RestartRequiredException restart = new RestartRequiredException(
                    List.of("the new version failed while it caught up on rows that only the old filters pass"));
            restart.addSuppressed(e);
            throw restart;
        } finally {
            if (!hasSwitched()) {
                next.retire();
            }
        }
    }

    /** As late as can be, since a source can be opened only once, and most refusals should leave the pipeline fit for a start. */
    private void openSources(EndpointMatch match) {
        List<InputNode> added = plan.inputs().stream()
                .filter(input -> !match.before.containsKey(input))
                .toList();
        addedInputs = added.size();
        sourceThreads.expect(addedInputs);
        added.stream().filter(input -> input.source() != null).forEach(opened::add);
        if (!opened.isEmpty()) {
            graph.takeSources();
            opened.forEach(SourceMerger::open);
        }
    }

    private void readSources() {
        List<JobInput> inputs = driver.runner().inputs().stream()
                .filter(input -> opened.contains(input.node()))
                .toList();
        opened.clear();
        sourceThreads.read(inputs);
    }

    private long finish(Switchover switchover, Handover handover) {
        switchover.run();
        long sequence = handover.record();
        lifecycle.failure().ifPresent(failure -> {
            stopJob.run();
            throw failure;
        });
        readSources();
        JobLifecycle.LOG.log(
                System.Logger.Level.DEBUG,
                "the update at sequence {0} held the first stage for {1} ns",
                sequence,
                switchover.pauseNs());
        return sequence;
    }

    private RunningVersion build(Handover handover, EndpointMatch match) {
        JobContext jobContext = running.jobContext().next(plan, handover.journal(), match.before);
        WatermarkHolds holds = new WatermarkHolds();
        holds.hold(handover.holds());
        jobContext.taps().holdBy(holds::around);
        jobContext.taps().follow(earlierFilters(handover, match));
        try {
            SinkWriters sinkWriters = new SinkWriters(
                    jobContext,
                    match::sinkOf,
                    match.open::containsKey,
                    failing(jobContext.lifecycle(), lifecycle, stopJob));
            sinkWriters.byNode().values().forEach(SinkWriter::mute);
            return driver.build(
                    jobContext, sinkWriters, runner -> running.sequencer().next(runner, match.newIndexes));
        } catch (RuntimeException | Error e) {
            jobContext.discard();
            if (e instanceof StateLimitException) {
                throw new InvalidPipelineException(String.valueOf(e.getMessage()), e);
            }
            throw e;
        }
    }

    /** A sink keeps this for its life, so it must not hold on to the old version. */
    private static Consumer<JobFailedException> failing(JobLifecycle version, JobLifecycle job, Runnable stopJob) {
        return cause -> {
            version.fail(cause);
            if (job.hasFailed()) {
                stopJob.run();
            }
        };
    }

    @SuppressWarnings("ReferenceEquality") // Versions have no other equality.
    private boolean hasSwitched() {
        return driver.version() != running;
    }

    /** Throws once the update is called off. */
    private void check() {
        if (!lifecycle.isRunning()) {
            lifecycle.throwIfFailed();
            throw new IllegalStateException(
                    "job '" + running.jobContext().plan().name()
                            + "' has stopped, and was not updated: start the new pipeline on its journal");
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("the updating thread was interrupted");
        }
    }

    private static JournalSettings.Fixes fixesOf(UpdateOptions options) {
        JournalSettings.Fixes fixes = JournalSettings.Fixes.NONE;
        fixes = options.rebuilds() ? fixes.with(JournalSettings.Permission.REBUILD) : fixes;
        fixes = options.allowsLoss() ? fixes.with(JournalSettings.Permission.LOSS) : fixes;
        for (String step : options.dropped()) {
            fixes = fixes.withDropped(step);
        }
        for (Map.Entry<String, String> rename : options.renames().entrySet()) {
            fixes = fixes.withRename(rename.getKey(), rename.getValue());
        }
        return fixes;
    }
}
