package io.millrace.engine.internal.job;

import io.millrace.engine.internal.cut.Cut;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.flow.StageHost;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.ringbuffer.internal.Offer;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one stage's results go: to its own sinks, to the rings of sinks that may block, and across the cut to the next stage. */
final class StageOutput implements StageHost {
    private final Outlets outlets;
    private final Outlet[] sinks;
    private final Map<Node, Ring> sinkRings;
    private final List<Ring> fedRings = new ArrayList<>();
    private final List<RingWriter> writers = new ArrayList<>();
    private final @Nullable Cut cut;
    private final Runnable onEnding;

    StageOutput(Plan.Stage stage, Outlets outlets, Map<Node, Ring> sinkRings, @Nullable Cut cut, Runnable onEnding) {
        this.outlets = outlets;
        this.sinks = outlets.of(stage);
        this.sinkRings = sinkRings;
        this.cut = cut;
        this.onEnding = onEnding;
    }

    @Override
    public RowTarget targetOf(SinkNode node) {
        Ring ring = sinkRings.get(node);
        if (ring == null) {
            return outlets.direct(node);
        }
        fedRings.add(ring);
        RingWriter writer = new RingWriter(ring);
        writers.add(writer);
        return (row, sequence, revision, stampNs) -> {
            writer.stamp(stampNs);
            send(writer, SinkWork.ROW, revision, sequence, row);
        };
    }

    @Override
    public void checkpoint() {
        for (RingWriter writer : writers) {
            send(writer, SinkWork.CHECKPOINT, 0, 0, null);
        }
    }

    @Override
    public void flush() {
        if (cut != null) {
            cut.flush();
        }
        for (Outlet sink : sinks) {
            sink.flush();
        }
    }

    @Override
    public void onEnding() {
        onEnding.run();
    }

    /** Results from before a failure still go on. */
    void close(Lifecycle lifecycle) {
        Outlets.close(sinks, lifecycle);
        if (cut != null) {
            cut.close();
        }
        fedRings.forEach(Ring::close);
    }

    /** A ring closes early only on a failure. An interrupt is no reason to lose the entry. */
    private static void send(RingWriter writer, int kind, int channel, long value, @Nullable FlatRow row) {
        while (writer.offer(kind, channel, value, row, RingWriter.FOREVER_NS) == Offer.INTERRUPTED) {
            Thread.interrupted();
        }
    }
}
