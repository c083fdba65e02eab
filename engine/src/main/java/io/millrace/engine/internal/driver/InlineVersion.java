package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.AsyncReplies;
import io.millrace.engine.internal.sequence.ClockTicker;
import io.millrace.engine.internal.sequence.Sequencer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One version of an inline job: its operators, and the sinks that they call. The holder of the {@link CallerLock} owns it, once it is the job's. */
final class InlineVersion implements RunningVersion, StageOutputs {
    final Sequencer sequencer;
    final @Nullable ClockTicker ticker;
    final @Nullable AsyncReplies replies;
    private final SinkWriters sinkWriters;
    private final SinkWriter[] sinks;
    private final InlineDriver driver;

    InlineVersion(
            InlineDriver driver,
            JobContext jobContext,
            SinkWriters sinkWriters,
            Function<StageRunner, Sequencer> sequencerOf) {
        this.driver = driver;
        this.sinkWriters = sinkWriters;
        this.sinks = sinkWriters.of(jobContext.plan().stages().get(0));
        StageRunner runner = new StageRunner(jobContext, this);
        runner.chain().stageState.sinkWriters.addAll(List.of(sinks));
        this.sequencer = sequencerOf.apply(runner);
        this.ticker = sequencer.ticker();
        this.replies = sequencer.replies();
    }

    @Override
    public Sequencer sequencer() {
        return sequencer;
    }

    @Override
    public SinkWriters sinkWriters() {
        return sinkWriters;
    }

    @Override
    public RowTarget targetOf(SinkNode node) {
        RowTarget target = sinkWriters.direct(node);
        if (!node.flushes()) {
            return target;
        }
        InlineDriver host = driver;
        return (row, timeNs, sequence, revision, stampNs) -> {
            host.leaveUnfinished();
            target.accept(row, timeNs, sequence, revision, stampNs);
        };
    }

    @Override
    public void flush() {
        for (SinkWriter sink : sinks) {
            sink.flush();
        }
    }

    @Override
    public void onEnding() {
        driver.leaveUnfinished();
    }

    @Override
    public boolean drain() {
        flush();
        return !jobContext().lifecycle().hasFailed();
    }

    @Override
    public void retire() {
        try {
            close();
        } finally {
            jobContext().pool().close();
        }
    }

    void close() {
        try (StageRunner runner = runner()) {
            SinkWriters.close(sinks, runner.jobContext().lifecycle());
        }
    }
}
