package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.exchange.StageExchange;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Counter;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.OfferResult;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one stage's results go: to its own sinks, to the rings of sinks that may block, and through the exchange to the next stage. */
final class ThreadOutputs implements StageOutputs {
    private final SinkWriters sinkWriters;
    private final SinkWriter[] sinks;
    private final Map<Node, Ring> sinkRings;
    private final List<Ring> fedRings = new ArrayList<>();
    private final List<RingWriter> writers = new ArrayList<>();
    private final @Nullable StageExchange exchange;
    private final Runnable onEnding;

    /** Null unless an inline job's callers run the stage. */
    private final @Nullable JobLifecycle callersJob;

    ThreadOutputs(
            Plan.Stage stage,
            SinkWriters sinkWriters,
            Map<Node, Ring> sinkRings,
            @Nullable StageExchange exchange,
            Runnable onEnding,
            JobLifecycle lifecycle) {
        this.callersJob = stage.thread() == null ? lifecycle : null;
        this.sinkWriters = sinkWriters;
        this.sinks = sinkWriters.of(stage);
        this.sinkRings = sinkRings;
        this.exchange = exchange;
        this.onEnding = onEnding;
    }

    @Override
    public RowTarget targetOf(SinkNode node) {
        Ring ring = sinkRings.get(node);
        if (ring == null) {
            return sinkWriters.direct(node);
        }
        fedRings.add(ring);
        RingWriter writer = new RingWriter(ring);
        writers.add(writer);
        Counter queued = sinkWriters.newQueuedCounter(node);
        if (sinkWriters.takesTime(node)) {
            EntryBatch timedRow = new EntryBatch();
            return (row, timeNs, sequence, revision, stampNs) -> {
                queued.increment();
                timedRow.clear();
                timedRow.add(SinkAgent.TIME, 0, timeNs, null);
                timedRow.add(SinkAgent.ROW, revision, sequence, row);
                writer.stamp(stampNs);
                boolean interrupted = false;
                OfferResult result;
                while ((result = writer.offer(timedRow, RingWriter.FOREVER_NS)) == OfferResult.INTERRUPTED) {
                    interrupted |= Thread.interrupted();
                }
                tellCaller(result, interrupted);
            };
        }
        return (row, timeNs, sequence, revision, stampNs) -> {
            queued.increment();
            writer.stamp(stampNs);
            send(writer, SinkAgent.ROW, revision, sequence, row);
        };
    }

    @Override
    public void checkpoint() {
        for (RingWriter writer : writers) {
            send(writer, SinkAgent.CHECKPOINT, 0, 0, null);
        }
    }

    @Override
    public void flush() {
        if (exchange != null) {
            exchange.flush();
        }
        for (SinkWriter sink : sinks) {
            sink.flush();
        }
    }

    @Override
    public void onEnding() {
        onEnding.run();
    }

    /** Results from before a failure still go on. */
    void close(JobLifecycle lifecycle) {
        SinkWriters.close(sinks, lifecycle);
        if (exchange != null) {
            exchange.close();
        }
        fedRings.forEach(Ring::close);
    }

    /** A ring closes early only on a failure. An interrupt is no reason to lose the entry. */
    private void send(RingWriter writer, int kind, int channel, long value, @Nullable FlatRow row) {
        boolean interrupted = false;
        OfferResult result;
        while ((result = writer.offer(kind, channel, value, row, RingWriter.FOREVER_NS)) == OfferResult.INTERRUPTED) {
            interrupted |= Thread.interrupted();
        }
        tellCaller(result, interrupted);
    }

    /** A caller keeps its interrupt, and gets no answer for a row that a failed sink will never have. */
    private void tellCaller(OfferResult result, boolean interrupted) {
        if (callersJob != null && interrupted) {
            Thread.currentThread().interrupt();
        }
        if (callersJob != null && result == OfferResult.CLOSED) {
            callersJob.throwIfFailed();
        }
    }
}
