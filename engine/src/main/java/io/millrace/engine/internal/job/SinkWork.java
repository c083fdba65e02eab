package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.StageWork;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;

/** The work of the thread of a sink that may block. */
final class SinkWork implements StageWork {
    private final Outlet sink;
    private final Lifecycle lifecycle;
    private final FlatRow view;
    private long sequence;

    SinkWork(Outlet sink, Schema schema, Lifecycle lifecycle) {
        this.sink = sink;
        this.lifecycle = lifecycle;
        this.view = FlatRow.view(schema);
    }

    @Override
    public void onEntry(RingReader entry) {
        sequence = Entries.value(entry.buffer(), entry.offset());
        sink.accept(Entries.row(entry.buffer(), entry.offset(), view), sequence, entry.stampNs());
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
