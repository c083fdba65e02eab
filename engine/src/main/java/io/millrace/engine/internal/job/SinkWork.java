package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.StageWork;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.Objects;

/** The work of the thread of a sink that may block. */
final class SinkWork implements StageWork {
    /** A row. Channel: its revision. Value: its sequence. */
    static final int ROW = 0;

    static final int CHECKPOINT = 1;

    private final Outlet sink;
    private final JobParts parts;
    private final Holding holding;
    private final Lifecycle lifecycle;
    private final FlatRow view;
    private long sequence;

    SinkWork(Outlet sink, Schema schema, JobParts parts) {
        this.sink = sink;
        this.parts = parts;
        this.lifecycle = parts.lifecycle();
        this.holding = parts.newHolding();
        holding.outlets.add(sink);
        this.view = FlatRow.view(schema);
    }

    @Override
    public void onEntry(RingReader entry) {
        if (Entries.kind(entry.buffer(), entry.offset()) == CHECKPOINT) {
            holding.saveTo(Objects.requireNonNull(parts.barrier().get()));
            return;
        }
        sequence = Entries.value(entry.buffer(), entry.offset());
        sink.accept(
                Entries.row(entry.buffer(), entry.offset(), view),
                sequence,
                Entries.channel(entry.buffer(), entry.offset()),
                entry.stampNs());
    }

    @Override
    public void betweenEntries(RingReader reader) {
        sink.flush();
    }

    @Override
    public boolean mustHalt() {
        return lifecycle.hasEnded();
    }

    @Override
    public void onFailure(String threadName, Throwable cause) {
        lifecycle.fail(threadName, sequence, cause);
    }

    @Override
    public void release() {
        Outlets.close(new Outlet[] {sink}, lifecycle);
    }
}
