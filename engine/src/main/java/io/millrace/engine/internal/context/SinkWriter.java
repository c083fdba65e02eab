package io.millrace.engine.internal.context;

import io.millrace.engine.Delivery;
import io.millrace.engine.DurableSink;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.BufferedSink;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.ServerSink;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.metrics.SinkCounters;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A user's sink inside a job. It puts the sink's name on whatever goes wrong, and opens and closes it once. */
public abstract class SinkWriter implements RowTarget, Delivery {
    private static final Diversion MUTED = (row, timeNs, sequence, revision) -> false;

    private final String name;
    private final Schema schema;
    private final Sink sink;
    private final Counter restored;
    private final Counter taken;
    private final Counter spared;
    private final SinkCounters counters;
    private final boolean takesRepeats;

    /** Whether each of its rows comes of the very entry that is being processed, unlike a window's result. */
    private final boolean isRowByRow;

    private final @Nullable LatencyRecorder latency;
    private long lastSequence;
    private long id;
    private long eventTimeNs = NO_TIME;
    private int revision;
    private boolean journaled;
    private long repeatsUpTo;
    private byte @Nullable [] position;
    private CheckpointBarrier.@Nullable Position opening;
    private boolean open;
    private boolean unflushed;
    private boolean isRetired;

    /** Null but around an update, and once the job is over. */
    private volatile @Nullable Diversion diversion;

    /** Sees each row before the sink does. */
    interface Diversion {
        boolean passes(FlatRow row, long timeNs, long sequence, int revision);
    }

    /**
     * @param takesDelivery whether to call the sink with the delivery, which is else one more call for each row
     * @param takesTime whether that has an event time
     */
    record Shape(boolean takesDelivery, boolean takesTime) implements StepCompiler.Shape {}

    SinkWriter(SinkNode node, Sink sink, JobCounters counters) {
        this.name = node.name();
        this.schema = node.schema();
        this.restored = counters.step(node).sink().restored();
        this.taken = sink instanceof ServerSink
                ? counters.step(node).sink().batched()
                : counters.step(node).newOut();
        this.latency = node.takesResults() ? counters.latency() : null;
        this.sink = sink;
        this.spared = counters.step(node).shed();
        this.counters = counters.step(node).sink();
        this.takesRepeats = node.takesRepeats();
        this.isRowByRow = node.takesResults() && !node.has(Node.Trait.DELAYED) && !node.has(Node.Trait.USES_TIME);
    }

    /** The sink is the node's own, or a stand-in for it. */
    public static SinkWriter of(SinkNode node, Sink sink, JobCounters counters) {
        boolean takesDelivery =
                SinkNode.takesDelivery(sink) || (node.sink() != null && SinkNode.takesDelivery(node.sink()));
        Shape shape = new Shape(takesDelivery, takesDelivery && node.isTimed());
        return node.compiler().newInstance(MethodHandles.lookup(), SinkWriter.class, shape, node, sink, counters);
    }

    abstract Shape shape();

    public String name() {
        return name;
    }

    /** Whether its sink can learn a row's event time. */
    public boolean takesTime() {
        return shape().takesTime();
    }

    /** For a journaled job, before it opens: the rows that it had by the checkpoint, its position then, and the journal's last sequence. */
    public void resume(long rows, byte @Nullable [] saved, long journaledUpTo) {
        journaled = true;
        id = rows;
        restored.restore(rows);
        position = saved;
        repeatsUpTo = journaledUpTo;
    }

    /** Whether a restart discards what it got after the last checkpoint. */
    public boolean takesRowsBack() {
        return sink instanceof DurableSink && !(sink instanceof ServerSink);
    }

    /** Where a durable sink stood once it was open. */
    public Optional<CheckpointBarrier.Position> opening() {
        return Optional.ofNullable(opening);
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public long sequence() {
        return lastSequence;
    }

    @Override
    public long eventTimeNs() {
        return eventTimeNs;
    }

    @Override
    public int revision() {
        return revision;
    }

    @Override
    public boolean mayBeRepeat() {
        return lastSequence <= repeatsUpTo;
    }

    public void open() {
        try {
            if (journaled && sink instanceof DurableSink durable) {
                durable.openAt(schema, position);
                open = true;
                opening = new CheckpointBarrier.Position(name, durable, durable.position());
            } else {
                sink.open(schema);
            }
            open = true;
        } catch (Throwable cause) {
            throw failure(cause);
        }
    }

    /** Keeps rows from the sink: until an update switches to its version, or once the job is over. Any thread may call it. */
    public synchronized void mute() {
        diversion = MUTED;
    }

    /** Copies its rows from now on or, given null, no longer. Any thread may call it. */
    public synchronized void copyTo(@Nullable UnforcedRows copy) {
        if (diversion != MUTED) {
            diversion = copy;
        }
    }

    public Sink sink() {
        return sink;
    }

    /** Where a durable sink stands, or null. Its thread is at rest, and has flushed it. */
    public CheckpointBarrier.@Nullable Position reached() {
        if (!(sink instanceof DurableSink durable)) {
            return null;
        }
        try {
            return new CheckpointBarrier.Position(name, durable, durable.position());
        } catch (Throwable cause) {
            throw failure(cause);
        }
    }

    /** Takes an open sink from the version before, whose thread is at rest. */
    public void takeSinkFrom(SinkWriter earlier) {
        earlier.open = false;
        open = true;
        journaled = true;
    }

    /** Lets rows through, from the one after this id on. Its thread is at rest. */
    public void unmute(long lastId) {
        id = lastId;
        diversion = null;
    }

    /** Says that its version has been replaced. All its rows are safe, so a failure to close is not the job's. */
    public void retire() {
        isRetired = true;
    }

    @PerStep
    @Override
    public void accept(FlatRow row, long timeNs, long sequence, int rowRevision, long stampNs) {
        Diversion own = diversion;
        if (own != null && !own.passes(row, shape().takesTime() ? timeNs : NO_TIME, sequence, rowRevision)) {
            return;
        }
        if (latency != null) {
            latency.record(stampNs);
        }
        lastSequence = sequence;
        if (shape().takesDelivery()) {
            id++;
            revision = rowRevision;
        }
        if (shape().takesTime()) {
            eventTimeNs = timeNs;
        }
        if (!takesRepeats && mayBeRepeat()) {
            spared.increment();
            return;
        }
        unflushed = true;
        try {
            if (shape().takesDelivery()) {
                sink.accept(row, this);
            } else {
                sink.accept(row);
            }
        } catch (Throwable cause) {
            throw failureOnRow(cause);
        }
        taken.increment();
    }

    public void flush() {
        if (unflushed) {
            unflushed = false;
            try {
                sink.flush();
            } catch (Throwable cause) {
                throw failure(cause);
            }
        }
    }

    /** Flushes and closes the sink, if it is open, and tells it of the job's failure, if there is one. */
    public void close(@Nullable JobFailedException jobFailure) {
        if (!open) {
            return;
        }
        open = false;
        try (AutoCloseable closing = sink::close) {
            if (unflushed) {
                sink.flush();
            }
            if (jobFailure != null) {
                sink.abort(jobFailure);
            }
        } catch (Throwable cause) {
            if (!isRetired) {
                throw failure(cause);
            }
            JobLifecycle.LOG.log(
                    System.Logger.Level.WARNING, () -> "can't close '" + name + "' of the version before", cause);
        }
    }

    /** No row from before a checkpoint is given again, so none may stay in a buffer. */
    void saveTo(CheckpointBarrier barrier) {
        if (diversion == MUTED && barrier.saves()) {
            throw failure(new IllegalStateException("the job is over"));
        }
        flush();
        CheckpointBarrier.Position reached = barrier.saves() ? reached() : null;
        if (reached != null) {
            barrier.put(reached);
        }
    }

    private JobFailedException failureOnRow(Throwable cause) {
        JobFailedException failure = failure(cause);
        if (!journaled || cause instanceof IOException) {
            return failure;
        }
        Remedy fix = Remedy.of("fix the sink");
        return JobFailures.onRestart(
                failure,
                "A restart gives the sink this row again",
                isRowByRow
                        ? new Remedy[] {fix, JobRemedies.SKIP.advise("go past it with", Long.toString(lastSequence))}
                        : new Remedy[] {fix});
    }

    private JobFailedException failure(Throwable cause) {
        unflushed = false;
        if (sink instanceof BufferedSink buffered) {
            long lost = buffered.takeLostRows();
            taken.add(-lost);
            counters.onAbandoned(lost);
        }
        return JobFailures.of(name, lastSequence, null, cause);
    }
}
