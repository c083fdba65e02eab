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
import org.jspecify.annotations.Nullable;

/** Builds the threads of a staged job, and the rings and operators between them. */
final class StageBuilder {
    /** In the order of the plan's threads. */
    final List<StageThread> threads = new ArrayList<>();

    final Sequencer sequencer;
    final SequencerAgent first;

    private final JobContext jobContext;
    private final SinkWriters sinkWriters;
    private final StageThread.Crew crew;
    private final Runnable onEnding;
    private final Map<Node, Ring> sinkRings = new HashMap<>();
    private final List<ExchangeReader> exchangeReaders = new ArrayList<>();

    private record Wired(
            OperatorChain chain,
            ThreadOutputs output,
            @Nullable StageExchange exchange) {}

    StageBuilder(
            JobContext jobContext, SinkWriters sinkWriters, Ring inputRing, StageThread.Crew crew, Runnable onEnding) {
        this.jobContext = jobContext;
        this.sinkWriters = sinkWriters;
        this.crew = crew;
        this.onEnding = onEnding;
        Plan plan = jobContext.plan();
        plan.sinkStages()
                .forEach(stage ->
                        sinkRings.put(stage.nodes().get(0), threadOf(stage).newRing()));
        Wired wired = wire(0);
        this.sequencer = new Sequencer(new StageRunner(wired.chain));
        this.first = new SequencerAgent(sequencer, inputRing, wired.output, jobContext.lifecycle());
        addThread(inputRing, first);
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

    /** Releases every thread that waits for another. */
    void closeAllRings() {
        threads.forEach(thread -> thread.ring().close());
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
        ThreadOutputs output = new ThreadOutputs(stages.get(level), sinkWriters, sinkRings, exchange, onEnding);
        return new Wired(
                new OperatorChain(jobContext, level, entryContext, stageState, output, exchange), output, exchange);
    }

    private void addThread(Ring ring, StageAgent work) {
        threads.add(new StageThread(jobContext.plan().threads().get(threads.size()), ring, work, crew));
    }
}
