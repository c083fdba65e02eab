package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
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
    final SinkThreads sinkThreads;

    private final SinkWriters sinkWriters;
    private final ThreadOutputs outputs;
    private final InlineDriver driver;

    InlineVersion(
            InlineDriver driver,
            JobContext jobContext,
            SinkWriters sinkWriters,
            Function<StageRunner, Sequencer> sequencerOf) {
        this.driver = driver;
        this.sinkWriters = sinkWriters;
        Plan.Stage stage = jobContext.plan().stages().get(0);
        this.sinkThreads = new SinkThreads(jobContext.plan());
        this.outputs = new ThreadOutputs(
                stage, sinkWriters, sinkThreads.rings, null, driver::leaveUnfinished, jobContext.lifecycle());
        StageRunner runner = new StageRunner(jobContext, this);
        runner.chain().stageState.sinkWriters.addAll(List.of(sinkWriters.of(stage)));
        sinkThreads.build(jobContext, sinkWriters, driver.lifecycle(), driver::onSinkThreadFailed);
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
        RowTarget target = outputs.targetOf(node);
        if (!node.flushes() || sinkThreads.rings.containsKey(node)) {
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
        outputs.flush();
    }

    @Override
    public void checkpoint() {
        outputs.checkpoint();
    }

    @Override
    public void startBehind() {
        sinkThreads.start();
        sinkThreads.begin();
    }

    @Override
    public void onEnding() {
        outputs.onEnding();
    }

    @Override
    public boolean areSinksLevel() {
        return sinkThreads.awaitEmpty();
    }

    @Override
    public boolean drain() {
        if (!sinkThreads.isEmpty()) {
            return RunningVersion.super.drain();
        }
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
        awaitRetired(sinkThreads.finished.copy());
    }

    void close() {
        try (StageRunner runner = runner()) {
            outputs.close(runner.jobContext().lifecycle());
        } finally {
            sinkThreads.close();
        }
    }
}
