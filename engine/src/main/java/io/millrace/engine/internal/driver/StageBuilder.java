package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.exchange.ExchangeReader;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.exchange.StageExchange;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.Plan;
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
    /** In the order of the plan's. */
    final List<StageThread> threads = new ArrayList<>();

    final Sequencer sequencer;
    final SequencerAgent first;

    private final JobContext parts;
    private final SinkWriters sinkWriters;
    private final StageThread.Crew crew;
    private final Runnable onEnding;
    private final Map<Node, Ring> sinkRings = new HashMap<>();
    private final List<ExchangeReader> relays = new ArrayList<>();

    private record Wired(
            OperatorChain chain,
            StageOutput output,
            @Nullable StageExchange exchange) {}

    StageBuilder(JobContext parts, SinkWriters sinkWriters, Ring inputRing, StageThread.Crew crew, Runnable onEnding) {
        this.parts = parts;
        this.sinkWriters = sinkWriters;
        this.crew = crew;
        this.onEnding = onEnding;
        Plan plan = parts.plan();
        plan.sinkStages()
                .forEach(stage ->
                        sinkRings.put(stage.nodes().get(0), threadOf(stage).newRing()));
        Wired wired = wire(0);
        this.sequencer = new Sequencer(wired.chain);
        this.first = new SequencerAgent(sequencer, inputRing, wired.output, parts.lifecycle());
        addThread(inputRing, first);
        for (int level = 1; wired.exchange != null; level++) {
            StageExchange before = wired.exchange;
            wired = wire(level);
            ExchangeReader exchangeReader = new ExchangeReader(
                    parts,
                    before,
                    wired.chain,
                    wired.output,
                    threadOf(plan.stages().get(level)).waitStrategy());
            relays.add(exchangeReader);
            exchangeReader.lanes().forEach(lane -> addThread(lane.ring(), lane));
            addThread(
                    exchangeReader.ring(),
                    new ExchangeAgent(exchangeReader, wired.chain, wired.output, parts.lifecycle()));
        }
        for (Plan.Stage stage : plan.sinkStages()) {
            Node sink = stage.nodes().get(0);
            addThread(
                    Objects.requireNonNull(sinkRings.get(sink)),
                    new SinkAgent(sinkWriters.of(stage)[0], sink.schema(), parts));
        }
    }

    static Plan.ThreadSpec threadOf(Plan.Stage stage) {
        return Objects.requireNonNull(stage.thread());
    }

    /** Releases every thread that waits for another. */
    void closeAllRings() {
        threads.forEach(thread -> thread.ring().close());
        relays.forEach(ExchangeReader::closeLanes);
    }

    private Wired wire(int level) {
        List<Plan.Stage> stages = parts.plan().stages();
        EntryContext entryContext = new EntryContext(parts);
        StageState stageState = parts.newHolding();
        stageState.outlets.addAll(List.of(sinkWriters.of(stages.get(level))));
        StageExchange exchange = level + 1 == stages.size()
                ? null
                : new StageExchange(
                        stages.get(level + 1),
                        entryContext,
                        stageState,
                        parts.plan().settings().maxRowBytes());
        StageOutput output = new StageOutput(stages.get(level), sinkWriters, sinkRings, exchange, onEnding);
        return new Wired(new OperatorChain(parts, level, entryContext, stageState, output, exchange), output, exchange);
    }

    private void addThread(Ring ring, StageAgent work) {
        threads.add(new StageThread(parts.plan().threads().get(threads.size()), ring, work, crew));
    }
}
