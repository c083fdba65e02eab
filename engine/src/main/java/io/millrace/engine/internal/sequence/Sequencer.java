package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryLog;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.ClockBroadcast;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.input.JumpGate;
import io.millrace.engine.internal.input.RowPath;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a job's entries and drives its first stage's operators with them. All that can change a result passes through here, one
 * entry at a time, so output is a function of the entries' order. One thread at a time owns it, and after it throws it is only closed.
 */
public final class Sequencer implements AutoCloseable {
    private final OperatorChain chain;
    private final EntryContext entryContext;
    private final JobInput[] inputs;
    private final AsyncOperator[] callers;
    private final Map<Node, KeyedPort> keyed = new HashMap<>();
    private final @Nullable ClockBroadcast clockBroadcast;
    private final @Nullable ClockTicker ticker;
    private final @Nullable AsyncReplies replies;
    private final FlatRow unreadable = FlatRow.view(EntryKind.UNREADABLE_SCHEMA);
    private final FlatRow epoch = FlatRow.view(EntryKind.EPOCH_SCHEMA);
    private @Nullable EntryLog log;

    /** Whether the pipeline has changed, so that its new steps have yet to hear the inputs' watermarks. */
    private boolean owesWatermarks;

    public Sequencer(OperatorChain chain) {
        Plan plan = chain.jobContext.plan();
        JobClock clock = chain.jobContext.clock();
        List<KeyedPort> followers = new ArrayList<>();
        for (Node node : plan.nodes()) {
            if (node instanceof OperatorNode step && step.work() instanceof StepWork.Keyed work) {
                keyed.put(node, chain.keyed(step));
                if (work.spec().usesClock()) {
                    followers.add(keyed.get(node));
                }
            }
        }
        ClockBroadcast feed = followers.isEmpty() ? null : new ClockBroadcast(clock, chain.entryContext, followers);
        this.chain = chain;
        this.entryContext = chain.entryContext;
        this.clockBroadcast = feed;
        this.inputs = IntStream.range(0, plan.inputs().size())
                .mapToObj(index -> new JobInput(index, chain, feed))
                .toArray(JobInput[]::new);
        JumpGate.link(Arrays.stream(inputs).map(input -> input.gate).toList());
        this.ticker = feed == null && Arrays.stream(inputs).allMatch(input -> input.clock == null)
                ? null
                : new ClockTicker(this, clock, feed);
        this.callers = plan.nodes().stream()
                .map(chain.asyncSteps::get)
                .filter(Objects::nonNull)
                .toArray(AsyncOperator[]::new);
        this.replies = callers.length == 0 ? null : new AsyncReplies(this, callers, chain.jobContext, chain.outputs());
        chain.stageState.fields.put("sequencer", this::persist);
        if (feed != null) {
            chain.stageState.fields.put("clock", feed);
        }
    }

    public List<JobInput> inputs() {
        return List.of(inputs);
    }

    public EntryContext entryContext() {
        return entryContext;
    }

    /** Null for a job that has no use for a clock. */
    public @Nullable ClockTicker ticker() {
        return ticker;
    }

    /** Null for a job that makes no calls. */
    public @Nullable AsyncReplies replies() {
        return replies;
    }

    /** Has every entry that is offered from now on go through a journal. */
    public void journalTo(EntryLog newLog) {
        log = newLog;
    }

    /** Notes that the restored state is that of another pipeline. */
    public void pipelineChanged() {
        owesWatermarks = true;
    }

    /** Catches up with the journal, if there is one, and then lets the clock and the calls in. */
    public void begin() {
        JournalAccess journaling = chain.jobContext.journaling();
        long downtimeNs = 0;
        if (journaling != null) {
            journaling.recover();
            downtimeNs = chain.jobContext.clock().downtimeNs();
            reopenPartitions();
            for (JobInput input : inputs) {
                input.startingRule().ifPresent(rule -> offer(EntryKind.DISORDER, input.index(), rule, null));
            }
        }
        if (ticker != null) {
            ticker.start(downtimeNs);
        }
        Arrays.stream(callers).forEach(AsyncOperator::beginCalling);
        if (entryContext.isEnding()) {
            chain.outputs().onEnding();
        }
    }

    /** Takes a producer's entry, laid out as {@link RingEntries} says. */
    public void offer(UnsafeBuffer bytes, int offset) {
        int channel = RingEntries.channel(bytes, offset);
        int kind = RingEntries.kind(bytes, offset);
        FlatRow row = EntryKind.isRecord(kind)
                ? RingEntries.row(bytes, offset, kind == EntryKind.ROW ? inputs[channel].view : unreadable)
                : kind == EntryKind.PARTITION_OPEN && RingEntries.rowLength(bytes, offset) > 0
                        ? RingEntries.row(bytes, offset, epoch)
                        : null;
        offer(kind, channel, RingEntries.value(bytes, offset), row);
    }

    /** Where a producer's entry may go in place of {@link #offer}, if it is a row and nothing has to come before or after it; else null. */
    public @Nullable RowPath directPathFor(int kind, int channel) {
        return kind == EntryKind.ROW
                        && log == null
                        && replies == null
                        && !entryContext.isEnding()
                        && !inputs[channel].partitions().isInUse()
                ? inputs[channel].path()
                : null;
    }

    /** Takes an entry. With a journal, it may wait for the next {@link #commit}. */
    public void offer(int kind, int channel, long value, @Nullable FlatRow row) {
        if (kind == EntryKind.SOURCE_FAILED) {
            commit();
            if (!entryContext.isEnding()) {
                throw JobFailures.of(
                        inputs[channel].name(), entryContext.sequence() + 1, null, inputs[channel].sourceFailure());
            }
        } else if (log == null) {
            process(kind, channel, value, row);
        } else {
            log.add(kind, channel, value, row);
        }
    }

    /** Sets the {@link LatencyRecorder} stamp of the entries that are offered next. */
    public void stamp(long stampNs) {
        if (log == null) {
            entryContext.stamp(stampNs);
        } else {
            log.stamp(stampNs);
        }
    }

    /** Processes the entries that wait. */
    public void commit() {
        if (log != null) {
            log.commit();
        }
    }

    /** Processes an entry that has its number from a journal. One that is {@code skipped} is a bad row, whatever the policy. */
    public void play(long sequence, int kind, int channel, long value, @Nullable FlatRow row, boolean skipped) {
        entryContext.standAt(sequence - 1);
        if (skipped && !(entryContext.isEnding() && EntryKind.isRecord(kind))) {
            passOver(kind, channel, value, row);
        } else {
            process(kind, channel, value, row);
        }
        entryContext.standAt(sequence);
        if (owesWatermarks) {
            repeatWatermarks();
        }
    }

    /** Whether a step's next reply is for the row of this digest. */
    public boolean awaitsReply(int channel, long requestDigest) {
        return callers[channel].awaits(requestDigest);
    }

    /** Processes a note from a journal. */
    public void note(int kind, int channel, long value) {
        process(kind, channel, value, null);
    }

    /** Sends a query after the last entry. It is no entry itself, since it changes no result. */
    public void inspect(StateQuery query) {
        commit();
        Objects.requireNonNull(keyed.get(query.step())).inspect(query);
    }

    /** Sends a checkpoint after the last entry that was processed. */
    public void checkpoint(CheckpointBarrier barrier) {
        chain.jobContext.barrier().set(barrier);
        chain.checkpoint(barrier);
    }

    /** Counts an entry that will never be processed. */
    public void skip(UnsafeBuffer bytes, int offset) {
        skip(RingEntries.kind(bytes, offset), RingEntries.channel(bytes, offset));
    }

    /** Waits for the last calls. Before that it ends every input, which fires all open windows, unless a journal keeps them open. */
    public void stop(boolean endsInputs) {
        commit();
        JournalAccess journaling = chain.jobContext.journaling();
        if (journaling != null && !endsInputs && replies != null) {
            replies.awaitAll();
        }
        for (JobInput input : inputs) {
            if ((journaling == null || endsInputs || entryContext.isEnding()) && !input.hasEnded()) {
                offer(EntryKind.END, input.index(), 0, null);
            }
        }
        commit();
        if (replies != null) {
            replies.awaitAll();
        }
        if (journaling != null) {
            journaling.finish();
        }
    }

    /** Frees the operators' state. */
    @Override
    public void close() {
        chain.close();
    }

    private void process(int kind, int channel, long value, @Nullable FlatRow row) {
        if (entryContext.isEnding() && (kind <= EntryKind.TICK || EntryKind.isOfPartition(kind))) {
            skip(kind, channel);
            return;
        }
        switch (kind) {
            case EntryKind.ROW -> {
                inputs[channel].onRecord(value);
                inputs[channel].path().onRow(Objects.requireNonNull(row));
            }
            case EntryKind.UNREADABLE -> {
                FlatRow record = Objects.requireNonNull(row);
                chain.badRows.unreadable(
                        beginBadRow(inputs[channel], value), record.get(EntryKind.REASON), record.get(EntryKind.TEXT));
            }
            case EntryKind.WATERMARK -> {
                inputs[channel].onArrival();
                onWatermark(inputs[channel], value);
            }
            case EntryKind.END -> onWatermark(inputs[channel], Operator.END_OF_TIME);
            case EntryKind.TICK -> {
                if (ticker != null) {
                    ticker.onTick(value);
                }
            }
            case EntryKind.REPLY, EntryKind.FAILED_REPLY -> callers[channel].onReply(kind, value, row);
            case EntryKind.PARTITION_OPEN, EntryKind.PARTITION_IDLE, EntryKind.PARTITION_END -> {
                if (kind == EntryKind.PARTITION_OPEN) {
                    inputs[channel].onArrival();
                }
                beginSignal(inputs[channel]);
                inputs[channel].onPartition(kind, value);
                if (row != null) {
                    inputs[channel].partitions().onEpoch(value, row);
                }
            }
            case EntryKind.IDENTITY -> {
                beginSignal(inputs[channel]);
                inputs[channel].partitions().identify(value);
            }
            case EntryKind.DISORDER -> inputs[channel].learnBy(value);
            case EntryKind.HEARD -> inputs[channel].heard(value);
            default -> throw new IllegalStateException("there is no entry of kind " + kind);
        }
    }

    /** Any may have filled while the job was stopped, and another input must not take the watermark past that before its source has looked. */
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

    private void passOver(int kind, int channel, long value, @Nullable FlatRow row) {
        if (EntryKind.isReply(kind)) {
            callers[channel].skipReply(value, chain.badRows);
        } else {
            FlatRow record = Objects.requireNonNull(row);
            chain.badRows.skipped(
                    beginBadRow(inputs[channel], value),
                    kind == EntryKind.ROW ? record.toString() : record.get(EntryKind.TEXT));
        }
    }

    private void skip(int kind, int channel) {
        if (EntryKind.isRecord(kind)) {
            inputs[channel].counters().shed().increment();
        }
    }

    private StepCounters beginBadRow(JobInput input, long position) {
        input.onArrival();
        input.onRecord(position);
        entryContext.beginRow(input.index(), input.counters().sequenced());
        return chain.jobContext.counters().step(input.node());
    }

    private void beginSignal(JobInput input) {
        if (clockBroadcast != null) {
            clockBroadcast.beforeEntry(input.index());
        }
        entryContext.beginSignal(input.index());
    }

    private void onWatermark(JobInput input, long watermarkNs) {
        beginSignal(input);
        boolean rises = input.watermark.advanceTo(watermarkNs);
        input.gate.onHeartbeat(watermarkNs);
        if (rises) {
            input.head.onWatermark(watermarkNs, 0);
        }
    }

    private void repeatWatermarks() {
        owesWatermarks = false;
        for (JobInput input : inputs) {
            entryContext.resume(entryContext.sequence(), input.index(), true);
            input.head.onWatermark(input.watermark.watermarkNs(), 0);
        }
    }

    private void persist(SavedFields fields) {
        entryContext.standAt(fields.keep(entryContext.sequence()));
        owesWatermarks = fields.keep(owesWatermarks);
        if (fields.keep(entryContext.isEnding())) {
            entryContext.endInputs();
        }
    }
}
