package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.input.RowPath;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.operators.internal.RowWidener;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The way into a live job's {@link StageRunner}. It puts the producers' entries, the clock's ticks and the replies of calls into one order,
 * and passes them on to its {@link EntryTarget}. One thread at a time owns it, together with the runner.
 */
public final class Sequencer {
    private final StageRunner runner;
    private final JournalAccess journal;
    private final EntryContext entryContext;
    private final JobInput[] inputs;
    private final EntryRows rows;
    private final @Nullable ClockTicker ticker;
    private final @Nullable AsyncReplies replies;
    private final boolean isDirect;
    private final ProducerPorts ports;

    /** By port. Null while each port is its input. */
    private final Route @Nullable [] routes;

    private EntryTarget target;
    private long putOffTickNs = ClockTicker.NOT_DUE;

    /** A journal keeps the inputs open for the next start. */
    private final AtomicBoolean endsInputs;

    private record Route(int input, RowWidener widener) {}

    public Sequencer(StageRunner runner) {
        this(
                runner,
                ProducerPorts.of(runner.jobContext().plan()),
                new AtomicBoolean(!runner.jobContext().journal().isDurable()));
    }

    private Sequencer(StageRunner runner, ProducerPorts ports, AtomicBoolean endsInputs) {
        this.ports = ports;
        this.routes = ports.areInputs()
                ? null
                : ports.ports().stream()
                        .map(port -> new Route(
                                port.input(),
                                new RowWidener(
                                        port.schema(),
                                        port.input() == ProducerPorts.GONE
                                                ? port.schema()
                                                : ports.inputs().get(port.input()))))
                        .toArray(Route[]::new);
        this.runner = runner;
        this.target = runner;
        this.journal = runner.jobContext().journal();
        this.isDirect = !journal.isDurable();
        this.endsInputs = endsInputs;
        this.entryContext = runner.entryContext();
        this.inputs = runner.inputs().toArray(JobInput[]::new);
        this.rows = new EntryRows(ports.ports().stream().map(ProducerPorts.Port::schema), Stream.empty());
        this.ticker = runner.usesClock() ? new ClockTicker(this, runner) : null;
        this.replies = runner.callers().isEmpty() ? null : new AsyncReplies(this, runner);
    }

    /** The sequencer of the job's next version. See {@link ProducerPorts#next}. */
    public Sequencer next(StageRunner nextRunner, int[] newIndexes) {
        return new Sequencer(nextRunner, ports.next(nextRunner.jobContext().plan(), newIndexes), endsInputs);
    }

    public ProducerPorts ports() {
        return ports;
    }

    public StageRunner runner() {
        return runner;
    }

    /** Null for a job that has no use for a clock. */
    public @Nullable ClockTicker ticker() {
        return ticker;
    }

    /** Null for a job that makes no calls. */
    public @Nullable AsyncReplies replies() {
        return replies;
    }

    /** Whether nothing stands between it and the runner, so that a row may go straight to its input's {@link RowPath}. */
    public boolean isDirect() {
        return isDirect;
    }

    /** Lets the runner catch up with the journal, and then lets the clock and the calls in. */
    public void begin() {
        target = journal.recover(runner);
        long downtimeNs = runner.jobContext().clock().downtimeNs();
        reopenPartitions();
        open(downtimeNs);
        if (entryContext.isEnding()) {
            runner.chain().outputs().onEnding();
        }
    }

    /** In place of {@link #begin}, for a runner that has caught up with the version before it. */
    public void takeOver(EntryTarget recorder) {
        target = recorder;
        open(0);
        runner.chain().outputs().flush();
    }

    /** Takes a producer's entry, laid out as {@link RingEntries} says. */
    public void offer(UnsafeBuffer bytes, int offset) {
        offerFrom(
                RingEntries.kind(bytes, offset),
                RingEntries.channel(bytes, offset),
                RingEntries.value(bytes, offset),
                rows.rowOf(bytes, offset));
    }

    /** The same, and a {@link #commit}. */
    public void process(UnsafeBuffer bytes, int offset) {
        processFrom(
                RingEntries.kind(bytes, offset),
                RingEntries.channel(bytes, offset),
                RingEntries.value(bytes, offset),
                rows.rowOf(bytes, offset));
    }

    /** Takes a producer's entry, whose channel is a port. */
    public void offerFrom(int kind, int port, long value, @Nullable FlatRow row) {
        if (routes == null) {
            offer(kind, port, value, row);
        } else {
            Route route = routes[port];
            offer(kind, route.input, value, kind == EntryKind.ROW && row != null ? route.widener.widen(row) : row);
        }
    }

    /** An {@link #offerFrom} and a {@link #commit} in one. */
    public void processFrom(int kind, int port, long value, @Nullable FlatRow row) {
        if (routes == null && putOffTickNs == ClockTicker.NOT_DUE && kind != EntryKind.SOURCE_FAILED) {
            target.process(kind, port, value, row);
        } else {
            offerFrom(kind, port, value, row);
            commit();
        }
    }

    /** Where a producer's entry may go in place of {@link #offer}, if it is a row and nothing has to come before or after it; else null. */
    public @Nullable RowPath directPathFor(int kind, int channel) {
        return kind == EntryKind.ROW
                        && isDirect
                        && replies == null
                        && !entryContext.isEnding()
                        && !inputs[channel].partitions().isInUse()
                ? inputs[channel].path()
                : null;
    }

    /** Takes an entry. With a journal, it may wait for the next {@link #commit}. */
    public void offer(int kind, int channel, long value, @Nullable FlatRow row) {
        if (putOffTickNs != ClockTicker.NOT_DUE) {
            offerTick();
        }
        if (kind != EntryKind.SOURCE_FAILED) {
            target.accept(kind, channel, value, row);
            return;
        }
        commit();
        if (!entryContext.isEnding()) {
            throw JobFailures.of(
                    inputs[channel].name(), entryContext.sequence() + 1, null, inputs[channel].sourceFailure());
        }
    }

    /** Sets the {@link LatencyRecorder} stamp of the entries that are offered next. */
    public void stamp(long stampNs) {
        target.stamp(stampNs);
    }

    /** Processes the entries that wait. */
    public void commit() {
        target.commit();
    }

    /** Processes the entries that wait, and any tick that has been put off, so that the steps have the time. */
    public void settleClock() {
        if (putOffTickNs != ClockTicker.NOT_DUE) {
            offerTick();
        }
        commit();
    }

    /** Makes {@link #stop} end the inputs, even of a job with a journal. Any thread may call it. */
    public void endInputsAtStop() {
        endsInputs.set(true);
    }

    /** Waits for the last calls. Before that it ends every input, which fires all open windows, unless a journal keeps them open. */
    public void stop() {
        boolean ends = endsInputs.get();
        commit();
        if (!ends) {
            settle();
        }
        for (JobInput input : inputs) {
            if ((ends || entryContext.isEnding()) && !input.hasEnded()) {
                offer(EntryKind.END, input.index(), 0, null);
            }
        }
        settle();
        journal.finish();
    }

    /** Processes the entries that wait, and the replies of all open calls. */
    public void settle() {
        settleClock();
        if (replies != null) {
            replies.awaitAll();
        }
    }

    /** Lets the clock and the calls in. Callers wait for this in an update, so it has no lambda, whose first call takes milliseconds. */
    private void open(long downtimeNs) {
        for (JobInput input : inputs) {
            OptionalLong rule = input.startingRule();
            if (rule.isPresent()) {
                offer(EntryKind.DISORDER, input.index(), rule.getAsLong(), null);
            }
        }
        if (ticker != null) {
            ticker.start(downtimeNs);
        }
        for (AsyncOperator caller : runner.callers()) {
            caller.beginCalling();
        }
        if (runner.hasHeldWindows()) {
            offer(EntryKind.TICK, 0, runner.jobContext().clock().readNs(), null);
            commit();
        }
    }

    /** It takes the place of an earlier one that was put off. */
    void putOffTick(long nowNs) {
        putOffTickNs = nowNs;
    }

    private void offerTick() {
        long nowNs = putOffTickNs;
        putOffTickNs = ClockTicker.NOT_DUE;
        target.accept(EntryKind.TICK, 0, nowNs, null);
    }

    /** A partition may have filled while the job was stopped, and another input must not take the watermark past it before its source has looked. */
    private void reopenPartitions() {
        for (JobInput input : inputs) {
            if (!input.hasEnded() && !entryContext.isEnding()) {
                for (long position : input.partitions().positionsNotOpen()) {
                    offer(EntryKind.PARTITION_OPEN, input.index(), position, null);
                }
            }
        }
        commit();
    }
}
