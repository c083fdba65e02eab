package io.millrace.engine.internal.cut;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.KeyedPort;
import io.millrace.engine.internal.flow.StageHost;
import io.millrace.engine.internal.flow.StateQuery;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.flow.Wiring;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;

/** The later stage's side of a cut: it plays the script back into that stage's operators. */
public final class Relay {
    private final Link script;
    private final Wiring wiring;
    private final Trace trace;
    private final JobCounters counters;
    private final Operator[] ports;
    private final FlatRow[] views;
    private final KeyedPort[] keyedSteps;
    private final Merger[] mergers;
    private long silenceNs;

    /** The earlier stage has been wired, so the cut knows all that crosses it. */
    public Relay(JobParts parts, Cut cut, Wiring wiring, StageHost host, WaitStrategy waitStrategy) {
        this.script = cut.script;
        this.wiring = wiring;
        this.trace = wiring.trace();
        this.counters = parts.counters();
        this.ports = cut.ports.stream()
                .map(port -> wiring.port(port.reader(), port.index()))
                .toArray(Operator[]::new);
        this.views = cut.ports.stream()
                .map(port -> FlatRow.view(port.reader().schemaAt(port.index())))
                .toArray(FlatRow[]::new);
        this.keyedSteps = cut.keyedSteps.stream().map(wiring::keyed).toArray(KeyedPort[]::new);
        this.mergers = cut.routers.stream()
                .map(router -> new Merger(parts, router, wiring, host, waitStrategy))
                .toArray(Merger[]::new);
    }

    /** The ring that holds the script. */
    public Ring ring() {
        return script.ring();
    }

    /** In the order of the plan's threads. */
    public List<Lane> lanes() {
        return Arrays.stream(mergers).flatMap(merger -> merger.lanes.stream()).toList();
    }

    public void play(UnsafeBuffer bytes, int offset) {
        int channel = Entries.channel(bytes, offset);
        long value = Entries.value(bytes, offset);
        switch (Entries.kind(bytes, offset)) {
            case Events.BEGIN -> {
                trace.resume(value, Events.inputOf(channel), Events.isFiring(channel));
                trace.timing(Events.timingOf(channel));
                trace.stamp(Latency.NO_STAMP);
            }
            case Events.HELD -> trace.cameWith(value);
            case Events.POSITION -> trace.position(value);
            case Events.REVISION -> trace.revision((int) value);
            case Events.CHECKPOINT -> {
                // The lanes come first, or this stage could end and stop them before they have had their turn.
                for (Merger merger : mergers) {
                    merger.playAll();
                }
                wiring.checkpoint(
                        Objects.requireNonNull(wiring.parts().barrier().get()));
            }
            case Events.STAMP -> trace.stamp(value);
            case Events.MARK -> trace.mark(value == 1 ? Verdict.BAD : Verdict.LATE);
            case Events.ROW -> ports[channel].onRow(Entries.row(bytes, offset, views[channel]), value);
            case Events.SILENCE -> silenceNs = value;
            case Events.WATERMARK -> ports[channel].onWatermark(value, takeSilenceNs());
            case Events.BYPASS -> mergers[channel].next.onWatermark(value, takeSilenceNs());
            case Events.ONE_LANE -> mergers[channel].playOne((int) value);
            case Events.ALL_LANES -> mergers[channel].playAll();
            case Events.CLOCK -> keyedSteps[channel].onClock(value);
            default -> keyedSteps[channel].inspect(script.takeAttachment(StateQuery.class));
        }
    }

    /** Counts the rows of a script that will never be played. */
    public void skip(UnsafeBuffer bytes, int offset) {
        int channel = Entries.channel(bytes, offset);
        if (Entries.kind(bytes, offset) == Events.BEGIN && !Events.isFiring(channel)) {
            counters.input(Events.inputOf(channel)).unfinished().increment();
        }
    }

    /** Stops the lanes. Any thread may call it. */
    public void closeLanes() {
        Arrays.stream(mergers).forEach(Merger::closeRings);
    }

    private long takeSilenceNs() {
        long takenNs = silenceNs;
        silenceNs = 0;
        return takenNs;
    }
}
