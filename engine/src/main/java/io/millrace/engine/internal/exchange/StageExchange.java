package io.millrace.engine.internal.exchange;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.Downstream;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The earlier stage's side of an exchange. That stage's thread owns it, once the later stage has been built. */
public final class StageExchange implements Downstream {
    final ExchangeChannel script;
    final List<Partitioner> partitioners = new ArrayList<>();

    /** The streams that cross the exchange, indexed by channel. */
    final List<Port> ports = new ArrayList<>();

    final List<OperatorNode> keyedSteps = new ArrayList<>();

    private final EntryContext entryContext;
    private final ExchangeChannel[] toWorkers;
    private long sentSequence;
    private long sentRowSequence;
    private int sentOrigin;
    private long sentPosition;
    private int sentRevision;

    record Port(Node reader, int index) {}

    /** The entry context and the state are the earlier stage's. */
    public StageExchange(Plan.Stage later, EntryContext entryContext, StageState stageState, int maxRowBytes) {
        this.entryContext = entryContext;
        this.script = new ExchangeChannel(Objects.requireNonNull(later.thread()).newRing());
        later.workers()
                .forEach(workers ->
                        partitioners.add(new Partitioner(this, partitioners.size(), workers, stageState, maxRowBytes)));
        this.toWorkers = partitioners.stream()
                .flatMap(partitioner -> Arrays.stream(partitioner.links))
                .toArray(ExchangeChannel[]::new);
    }

    @Override
    public Operator port(Node reader, int index) {
        return partitionerOf(reader).map(partitioner -> partitioner.port(index)).orElseGet(() -> {
            ports.add(new Port(reader, index));
            return new Forward(ports.size() - 1);
        });
    }

    @Override
    public KeyedPort keyed(OperatorNode node) {
        return partitionerOf(node).map(KeyedPort.class::cast).orElseGet(() -> {
            keyedSteps.add(node);
            return new Forward(keyedSteps.size() - 1);
        });
    }

    @Override
    public void mark(Verdict verdict) {
        begin().add(ExchangeEvents.MARK, 0, verdict == Verdict.BAD ? 1 : 0);
        flushIfFull(script);
    }

    @Override
    public void checkpoint() {
        for (ExchangeChannel worker : toWorkers) {
            worker.add(ExchangeEvents.CHECKPOINT, 0, 0);
        }
        script.add(ExchangeEvents.CHECKPOINT, 0, 0);
        flush();
    }

    /**
     * The workers go first, and the script last. So all that the later stage can be waiting for is with a worker already, and waiting
     * here for room can't close a circle.
     */
    public void flush() {
        for (ExchangeChannel worker : toWorkers) {
            worker.flush();
        }
        script.flush();
    }

    public void close() {
        Arrays.stream(toWorkers).forEach(ExchangeChannel::close);
        script.close();
    }

    int timing() {
        return ExchangeEvents.timing(entryContext);
    }

    /** Writes the current entry's origin to the script if that is not there yet, and returns the script. */
    ExchangeChannel begin() {
        int origin = ExchangeEvents.origin(entryContext);
        if (entryContext.sequence() != sentSequence
                || origin != sentOrigin
                || entryContext.rowSequence() != sentRowSequence) {
            sentRowSequence = entryContext.rowSequence();
            sentSequence = entryContext.sequence();
            sentOrigin = origin;
            script.add(ExchangeEvents.BEGIN, origin, sentSequence);
            if (sentRowSequence != sentSequence) {
                script.add(ExchangeEvents.HELD, 0, sentRowSequence);
            }
            if (entryContext.position() != sentPosition) {
                sentPosition = entryContext.position();
                script.add(ExchangeEvents.POSITION, 0, sentPosition);
            }
            if (entryContext.stampNs() != LatencyRecorder.NO_STAMP) {
                script.add(ExchangeEvents.STAMP, 0, entryContext.stampNs());
            }
        }
        if (entryContext.revision() != sentRevision) {
            sentRevision = entryContext.revision();
            script.add(ExchangeEvents.REVISION, 0, sentRevision);
        }
        return script;
    }

    /** Call it only once an event is both in its workers and in the script. */
    void flushIfFull(ExchangeChannel written) {
        if (written.isBatchFull() || script.isBatchFull()) {
            flush();
        }
    }

    private Optional<Partitioner> partitionerOf(Node head) {
        return partitioners.stream()
                .filter(partitioner -> partitioner.workers.head() == head)
                .findFirst();
    }

    private final class Forward implements Operator, KeyedPort {
        private final int channel;

        Forward(int channel) {
            this.channel = channel;
        }

        @Override
        public void onRow(FlatRow row, long timeNs) {
            begin().addRow(ExchangeEvents.ROW, channel, row, timeNs);
            flushIfFull(script);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            begin().addWatermark(ExchangeEvents.WATERMARK, channel, watermarkNs, silenceNs);
            flushIfFull(script);
        }

        @Override
        public void onClock(long nowNs) {
            begin().add(ExchangeEvents.CLOCK, channel, nowNs);
            flushIfFull(script);
        }

        @Override
        public void clearTable() {
            begin().add(ExchangeEvents.CLEAR_TABLE, channel, 0);
            flushIfFull(script);
        }

        @Override
        public void inspect(StateQuery query) {
            script.addWith(ExchangeEvents.INSPECT, channel, query);
        }
    }
}
