package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.exchange.StageAgent;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.operators.internal.Operator;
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

    /** Value: the event time of the row that follows in its frame. Only a sink that can learn it gets one. */
    static final int TIME = 2;

    private final SinkWriter sink;
    private final JobContext jobContext;
    private final StageState stageState;
    private final JobLifecycle lifecycle;
    private final FlatRow view;
    private long sequence;
    private long timeNs = Operator.NO_TIME;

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
        int kind = RingEntries.kind(entry.buffer(), entry.offset());
        if (kind == TIME) {
            timeNs = RingEntries.value(entry.buffer(), entry.offset());
            return;
        }
        if (kind == CHECKPOINT) {
            stageState.saveTo(Objects.requireNonNull(jobContext.barrier().get()));
            return;
        }
        sequence = RingEntries.value(entry.buffer(), entry.offset());
        sink.accept(
                RingEntries.row(entry.buffer(), entry.offset(), view),
                timeNs,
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
