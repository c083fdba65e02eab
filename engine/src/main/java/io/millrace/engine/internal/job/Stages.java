package io.millrace.engine.internal.job;

import io.millrace.engine.internal.cut.Cut;
import io.millrace.engine.internal.cut.Relay;
import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.flow.StageWork;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.ringbuffer.internal.Ring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the threads of a staged job, and the rings and operators between them. */
final class Stages {
    /** In the order of the plan's. */
    final List<StageThread> threads = new ArrayList<>();

    final Sequencer sequencer;
    final SequencerWork first;

    private final JobParts parts;
    private final Outlets outlets;
    private final StageThread.Crew crew;
    private final Runnable onEnding;
    private final Map<Node, Ring> sinkRings = new HashMap<>();
    private final List<Relay> relays = new ArrayList<>();

    private record Wired(
            Wiring wiring, StageOutput output, @Nullable Cut cut) {}

    Stages(JobParts parts, Outlets outlets, Ring inputRing, StageThread.Crew crew, Runnable onEnding) {
        this.parts = parts;
        this.outlets = outlets;
        this.crew = crew;
        this.onEnding = onEnding;
        Plan plan = parts.plan();
        plan.sinkStages()
                .forEach(stage ->
                        sinkRings.put(stage.nodes().get(0), threadOf(stage).newRing()));
        Wired wired = wire(0);
        this.sequencer = new Sequencer(wired.wiring);
        this.first = new SequencerWork(sequencer, inputRing, wired.output, parts.lifecycle());
        addThread(inputRing, first);
        for (int level = 1; wired.cut != null; level++) {
            Cut before = wired.cut;
            wired = wire(level);
            Relay relay = new Relay(
                    parts,
                    before,
                    wired.wiring,
                    wired.output,
                    threadOf(plan.stages().get(level)).waitStrategy());
            relays.add(relay);
            relay.lanes().forEach(lane -> addThread(lane.ring(), lane));
            addThread(relay.ring(), new RelayWork(relay, wired.wiring, wired.output, parts.lifecycle()));
        }
        for (Plan.Stage stage : plan.sinkStages()) {
            Node sink = stage.nodes().get(0);
            addThread(
                    Objects.requireNonNull(sinkRings.get(sink)),
                    new SinkWork(outlets.of(stage)[0], sink.schema(), parts));
        }
    }

    static Plan.ThreadSpec threadOf(Plan.Stage stage) {
        return Objects.requireNonNull(stage.thread());
    }

    /** Releases every thread that waits for another. */
    void closeAllRings() {
        threads.forEach(thread -> thread.ring().close());
        relays.forEach(Relay::closeLanes);
    }

    private Wired wire(int level) {
        List<Plan.Stage> stages = parts.plan().stages();
        Trace trace = new Trace(parts);
        Holding holding = parts.newHolding();
        holding.outlets.addAll(List.of(outlets.of(stages.get(level))));
        Cut cut = level + 1 == stages.size()
                ? null
                : new Cut(
                        stages.get(level + 1),
                        trace,
                        holding,
                        parts.plan().settings().maxRowBytes());
        StageOutput output = new StageOutput(stages.get(level), outlets, sinkRings, cut, onEnding);
        return new Wired(new Wiring(parts, level, trace, holding, output, cut), output, cut);
    }

    private void addThread(Ring ring, StageWork work) {
        threads.add(new StageThread(parts.plan().threads().get(threads.size()), ring, work, crew));
    }
}
