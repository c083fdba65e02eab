package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.Objects;

/** The work of the thread of a sink that may block. */
final class SinkAgent implements StageAgent {
    /** A row. Channel: its revision. Value: its sequence. */
    static final int ROW = 0;

    static final int CHECKPOINT = 1;

    private final SinkWriter sink;
    private final JobContext jobContext;
    private final StageState stageState;
    private final JobLifecycle lifecycle;
    private final FlatRow view;
    private long sequence;

    SinkAgent(SinkWriter sink, Schema schema, JobContext jobContext) {
        this.sink = sink;
        this.jobContext = jobContext;
        this.lifecycle = jobContext.lifecycle();
        this.stageState = jobContext.newStageState();
        stageState.sinkWriters.add(sink);
        this.view = FlatRow.view(schema);
    }

    @Override
    public void onEntry(RingReader entry) {
        if (RingEntries.kind(entry.buffer(), entry.offset()) == CHECKPOINT) {
            stageState.saveTo(Objects.requireNonNull(jobContext.barrier().get()));
            return;
        }
        sequence = RingEntries.value(entry.buffer(), entry.offset());
        sink.accept(
                RingEntries.row(entry.buffer(), entry.offset(), view),
                sequence,
                RingEntries.channel(entry.buffer(), entry.offset()),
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
        SinkWriters.close(new SinkWriter[] {sink}, lifecycle);
    }
}
