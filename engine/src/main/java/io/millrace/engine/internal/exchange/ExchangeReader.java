package io.millrace.engine.internal.exchange;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;

/** The later stage's side of an exchange: it plays the script back into that stage's operators. */
public final class ExchangeReader {
    private final ExchangeChannel script;
    private final OperatorChain chain;
    private final EntryContext entryContext;
    private final JobCounters counters;
    private final Operator[] ports;
    private final FlatRow[] views;
    private final KeyedPort[] keyedSteps;
    private final ResultMerger[] mergers;
    private long silenceNs;

    /** The earlier stage has been wired, so the exchange knows all that crosses it. */
    public ExchangeReader(
            JobContext jobContext,
            StageExchange exchange,
            OperatorChain chain,
            StageOutputs outputs,
            WaitStrategy waitStrategy) {
        this.script = exchange.script;
        this.chain = chain;
        this.entryContext = chain.entryContext();
        this.counters = jobContext.counters();
        this.ports = exchange.ports.stream()
                .map(port -> chain.port(port.reader(), port.index()))
                .toArray(Operator[]::new);
        this.views = exchange.ports.stream()
                .map(port -> FlatRow.view(port.reader().schemaAt(port.index())))
                .toArray(FlatRow[]::new);
        this.keyedSteps = exchange.keyedSteps.stream().map(chain::keyed).toArray(KeyedPort[]::new);
        this.mergers = exchange.partitioners.stream()
                .map(partitioner -> new ResultMerger(jobContext, partitioner, chain, outputs, waitStrategy))
                .toArray(ResultMerger[]::new);
    }

    /** The ring that holds the script. */
    public Ring ring() {
        return script.ring();
    }

    /** In the order of the plan's threads. */
    public List<ParallelWorker> workers() {
        return Arrays.stream(mergers).flatMap(merger -> merger.workers.stream()).toList();
    }

    public void play(UnsafeBuffer bytes, int offset) {
        int channel = RingEntries.channel(bytes, offset);
        long value = RingEntries.value(bytes, offset);
        switch (RingEntries.kind(bytes, offset)) {
            case ExchangeEvents.BEGIN -> {
                entryContext.resume(value, ExchangeEvents.inputOf(channel), ExchangeEvents.isFiring(channel));
                entryContext.timing(ExchangeEvents.timingOf(channel));
                entryContext.stamp(LatencyRecorder.NO_STAMP);
            }
            case ExchangeEvents.HELD -> entryContext.cameWith(value);
            case ExchangeEvents.POSITION -> entryContext.position(value);
            case ExchangeEvents.REVISION -> entryContext.revision((int) value);
            case ExchangeEvents.CHECKPOINT -> {
                // The workers come first, or this stage could end and stop them before they have added their state.
                for (ResultMerger merger : mergers) {
                    merger.playAll();
                }
                chain.checkpoint(
                        Objects.requireNonNull(chain.jobContext().barrier().get()));
            }
            case ExchangeEvents.STAMP -> entryContext.stamp(value);
            case ExchangeEvents.MARK -> entryContext.mark(value == 1 ? Verdict.BAD : Verdict.LATE);
            case ExchangeEvents.ROW -> ports[channel].onRow(RingEntries.row(bytes, offset, views[channel]), value);
            case ExchangeEvents.SILENCE -> silenceNs = value;
            case ExchangeEvents.WATERMARK -> ports[channel].onWatermark(value, takeSilenceNs());
            case ExchangeEvents.BYPASS -> mergers[channel].next.onWatermark(value, takeSilenceNs());
            case ExchangeEvents.ONE_WORKER -> mergers[channel].playOne((int) value);
            case ExchangeEvents.ALL_WORKERS -> mergers[channel].playAll();
            case ExchangeEvents.CLEAR_TABLE -> keyedSteps[channel].clearTable();
            case ExchangeEvents.CLOCK -> keyedSteps[channel].onClock(value);
            default -> keyedSteps[channel].inspect(script.takeAttachment(StateQuery.class));
        }
    }

    /** Counts the rows of a script that will never be played. */
    public void skip(UnsafeBuffer bytes, int offset) {
        int channel = RingEntries.channel(bytes, offset);
        if (RingEntries.kind(bytes, offset) == ExchangeEvents.BEGIN && !ExchangeEvents.isFiring(channel)) {
            counters.input(ExchangeEvents.inputOf(channel)).unfinished().increment();
        }
    }

    /** Stops the workers. Any thread may call it. */
    public void closeWorkers() {
        Arrays.stream(mergers).forEach(ResultMerger::closeRings);
    }

    private long takeSilenceNs() {
        long takenNs = silenceNs;
        silenceNs = 0;
        return takenNs;
    }
}
