package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.exchange.ExchangeReader;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.exchange.StageExchange;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Sequencer;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.ringbuffer.internal.Ring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One version of a staged job: its operators, the threads after the first, and the rings between them. The first thread is the job's own. */
final class StagedVersion implements RunningVersion {

    /** In the order of the plan's threads. */
    final List<StageThread> laterThreads = new ArrayList<>();

    /** Of the first stage. */
    final ThreadOutputs outputs;

    final CompletableFuture<Boolean> begin = new CompletableFuture<>();
    private final Sequencer sequencer;
    private final JobContext jobContext;
    private final SinkWriters sinkWriters;
    private final StagedDriver driver;
    private final StageThread.Crew crew;
    private final Map<Node, Ring> sinkRings = new HashMap<>();
    private final List<ExchangeReader> exchangeReaders = new ArrayList<>();
    private final AtomicInteger unfinishedStages;
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    private record Wired(
            OperatorChain chain,
            ThreadOutputs output,
            @Nullable StageExchange exchange) {}

    StagedVersion(
            StagedDriver driver,
            JobContext jobContext,
            SinkWriters sinkWriters,
            Function<StageRunner, Sequencer> sequencerOf) {
        this.driver = driver;
        this.jobContext = jobContext;
        this.sinkWriters = sinkWriters;
        this.crew = driver.crew(begin, this::finishStage);
        this.unfinishedStages = new AtomicInteger(jobContext.plan().threads().size());
        Plan plan = jobContext.plan();
        plan.sinkStages()
                .forEach(stage ->
                        sinkRings.put(stage.nodes().get(0), threadOf(stage).newRing()));
        Wired wired = wire(0);
        this.sequencer = sequencerOf.apply(new StageRunner(wired.chain));
        this.outputs = wired.output;
        for (int level = 1; wired.exchange != null; level++) {
            StageExchange before = wired.exchange;
            wired = wire(level);
            ExchangeReader exchangeReader = new ExchangeReader(
                    jobContext,
                    before,
                    wired.chain,
                    wired.output,
                    threadOf(plan.stages().get(level)).waitStrategy());
            exchangeReaders.add(exchangeReader);
            exchangeReader.workers().forEach(worker -> addThread(worker.ring(), worker));
            addThread(
                    exchangeReader.ring(),
                    new ExchangeAgent(exchangeReader, wired.chain, wired.output, jobContext.lifecycle()));
        }
        for (Plan.Stage stage : plan.sinkStages()) {
            Node sink = stage.nodes().get(0);
            addThread(
                    Objects.requireNonNull(sinkRings.get(sink)),
                    new SinkAgent(sinkWriters.of(stage)[0], sink.schema(), jobContext));
        }
    }

    static Plan.ThreadSpec threadOf(Plan.Stage stage) {
        return Objects.requireNonNull(stage.thread());
    }

    @Override
    public Sequencer sequencer() {
        return sequencer;
    }

    @Override
    public SinkWriters sinkWriters() {
        return sinkWriters;
    }

    /** They take their CPUs only at the swap, since the running version's threads are on those. */
    @Override
    public void startBehind() {
        for (StageThread thread : laterThreads) {
            thread.startUnpinned();
        }
        begin.complete(true);
    }

    @Override
    public void retire() {
        if (begin.complete(false)) {
            closeAllRings();
        }
        closeFirstStage();
        finishStage();
        finishUnstarted();
        awaitRetired(finished);
    }

    void closeFirstStage() {
        outputs.close(jobContext.lifecycle());
        runner().close();
    }

    void finishUnstarted() {
        laterThreads.stream()
                .filter(thread -> thread.getState() == Thread.State.NEW)
                .forEach(unstarted -> finishStage());
    }

    /** The last stage to finish frees the state and, unless the job runs another version, ends the job. */
    void finishStage() {
        if (unfinishedStages.decrementAndGet() > 0) {
            return;
        }
        try {
            if (isCurrent()) {
                jobContext.release();
            } else {
                jobContext.discard();
            }
        } finally {
            finished.complete(true);
        }
    }

    /** Releases every later thread that waits for another. */
    void closeAllRings() {
        laterThreads.forEach(thread -> thread.ring().close());
        exchangeReaders.forEach(ExchangeReader::closeWorkers);
    }

    private Wired wire(int level) {
        List<Plan.Stage> stages = jobContext.plan().stages();
        EntryContext entryContext = new EntryContext(jobContext);
        StageState stageState = jobContext.newStageState();
        stageState.sinkWriters.addAll(List.of(sinkWriters.of(stages.get(level))));
        StageExchange exchange = level + 1 == stages.size()
                ? null
                : new StageExchange(
                        stages.get(level + 1),
                        entryContext,
                        stageState,
                        jobContext.plan().settings().maxRowBytes());
        ThreadOutputs output = new ThreadOutputs(
                stages.get(level), sinkWriters, sinkRings, exchange, this::onEnding, jobContext.lifecycle());
        return new Wired(
                new OperatorChain(jobContext, level, entryContext, stageState, output, exchange), output, exchange);
    }

    private void addThread(Ring ring, StageAgent work) {
        laterThreads.add(new StageThread(jobContext.plan().threads().get(1 + laterThreads.size()), ring, work, crew));
    }

    private void onEnding() {
        if (isCurrent()) {
            driver.refuseRows();
        }
    }

    @SuppressWarnings("ReferenceEquality") // Versions have no other equality.
    private boolean isCurrent() {
        return driver.version() == this;
    }
}
