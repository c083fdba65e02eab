package io.millrace.engine.internal.runner;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.ClockBroadcast;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.input.JumpGate;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TableSteps;
import io.millrace.engine.internal.request.RequestMemory;
import io.millrace.engine.internal.stage.AsyncOperator;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's first stage, which in an inline plan is the whole graph. It can be restored from saved state, plays entries one at a time,
 * and takes snapshots between them. Its output is a function of those entries alone.
 *
 * <p>It has no thread, and knows no journal. A live job hosts it behind a {@code Sequencer}; a replay, a rebuild and an upgrade plan
 * call it directly. One thread at a time owns it, and after it throws it is only closed.
 */
public final class StageRunner implements EntryTarget, AutoCloseable {
    private final OperatorChain chain;
    private final EntryContext entryContext;
    private final JobInput[] inputs;
    private final AsyncOperator[] callers;
    private final Map<Node, KeyedPort> keyed = new HashMap<>();
    private final @Nullable ClockBroadcast clockBroadcast;
    private final @Nullable RequestMemory requests;
    private long[] skips = {};
    private int nextSkip;

    /** Whether the pipeline has changed, so that its new steps have yet to hear the inputs' watermarks. */
    private boolean owesWatermarks;

    /** Whether a rebuild has held windows open, which are due as soon as they hear those. */
    private boolean hasHeldWindows;

    /** For an inline plan. The outputs are compiled into the operators: to change them later, give {@link ReplaceableOutputs}. */
    public StageRunner(JobContext jobContext, StageOutputs outputs) {
        this(new OperatorChain(jobContext, 0, new EntryContext(jobContext), jobContext.newStageState(), outputs, null));
    }

    /** For the first stage of a chain that may have more. */
    public StageRunner(OperatorChain chain) {
        Plan plan = chain.jobContext.plan();
        List<KeyedPort> followers = new ArrayList<>();
        for (Node node : plan.nodes()) {
            if (node instanceof OperatorNode step && step.work() instanceof StepWork.Keyed work) {
                keyed.put(node, chain.keyed(step));
                if (work.spec().usesClock()) {
                    followers.add(keyed.get(node));
                }
            }
        }
        ClockBroadcast broadcast = followers.isEmpty()
                ? null
                : new ClockBroadcast(chain.jobContext.clock(), chain.entryContext, followers);
        this.chain = chain;
        this.entryContext = chain.entryContext;
        this.clockBroadcast = broadcast;
        this.requests = chain.requests;
        this.inputs = IntStream.range(0, plan.inputs().size())
                .mapToObj(index -> new JobInput(index, chain, broadcast))
                .toArray(JobInput[]::new);
        JumpGate.link(Arrays.stream(inputs).map(input -> input.gate).toList());
        this.callers = plan.nodes().stream()
                .map(chain.asyncSteps::get)
                .filter(Objects::nonNull)
                .toArray(AsyncOperator[]::new);
        chain.stageState.fields.put("sequencer", this::persist);
        if (broadcast != null) {
            chain.stageState.fields.put("clock", broadcast);
        }
    }

    public OperatorChain chain() {
        return chain;
    }

    public JobContext jobContext() {
        return chain.jobContext;
    }

    public EntryContext entryContext() {
        return entryContext;
    }

    public List<JobInput> inputs() {
        return List.of(inputs);
    }

    /** Null unless the pipeline remembers requests. */
    public @Nullable RequestMemory requests() {
        return requests;
    }

    /** The steps that call out, by their channels. */
    public List<AsyncOperator> callers() {
        return List.of(callers);
    }

    /** Whether a step, and not just an input, needs every tick of the clock. */
    public boolean hasClockSteps() {
        return clockBroadcast != null;
    }

    /** Whether the time at which an entry arrives can change a result. */
    public boolean usesClock() {
        for (JobInput input : inputs) {
            if (input.clock != null) {
                return true;
            }
        }
        return hasClockSteps();
    }

    /** By the name of each step, why the rows that it has saved don't fit it. The saved steps must have this pipeline's signatures. */
    public Map<String, String> clashesWith(SavedState saved) {
        Map<String, List<StageState.StepState>> steps = partitionsByStep();
        Map<String, String> clashes = new LinkedHashMap<>();
        saved.steps().forEach((name, old) -> {
            List<StageState.StepState> own = steps.get(name);
            for (int i = 0;
                    own != null && old.change() == null && i < old.stored().size();
                    i++) {
                Schema stored = old.stored().get(i);
                RowWidener.clash(stored, offeredTo(own.get(0), i), true)
                        .filter(clash -> !stored.equals(RowTrimmer.NO_FIELDS))
                        .ifPresent(clash -> clashes.putIfAbsent(name, clash));
            }
        });
        return clashes;
    }

    /** The fields that a step could store. A join leaves out those that nothing reads, and loses nothing by that. */
    private static Schema offeredTo(StageState.StepState step, int stored) {
        return step.node().work() instanceof StepWork.Keyed keyed && keyed.spec() instanceof JoinSpec join
                ? join.keyings().get(stored).schema()
                : step.stored().get(stored);
    }

    /** Loads saved state into this stage and all later ones, before the first entry. A step that has none there starts empty. */
    public void restore(SavedState saved, boolean isOfOtherPipeline) throws IOException {
        Set<String> counted = new HashSet<>();
        for (StageState stage : jobContext().stageStates()) {
            stage.fields.forEach((name, owner) ->
                    Optional.ofNullable(saved.fields().get(name)).ifPresent(values -> SavedFields.load(owner, values)));
            stage.counts.forEach((name, counter) ->
                    counter.restore(counted.add(name) ? saved.counts().getOrDefault(name, 0L) : 0));
        }
        for (Map.Entry<String, List<StageState.StepState>> step :
                partitionsByStep().entrySet()) {
            SavedState.Step old = saved.steps().get(step.getKey());
            if (old != null) {
                new StepRestorer(saved, step.getValue(), old).restore();
            }
        }
        for (JobInput input : inputs) {
            Optional.ofNullable(saved.inputs().get(input.name())).ifPresent(input::restoredFrom);
        }
        restoreRequests(saved);
        entryContext.standAt(saved.sequence());
        owesWatermarks |= isOfOtherPipeline;
    }

    /** Loads just the remembered requests, in the place of its own. */
    public void restoreRequests(SavedState saved) throws IOException {
        if (requests != null) {
            requests.restore(saved.fields(), () -> saved.pages().of(CheckpointBarrier.REQUESTS, 0));
        }
    }

    /** Says that windows have been held open. They fire after the next entry, when the inputs' watermarks are repeated. */
    public void noteHeldWindows() {
        owesWatermarks = true;
        hasHeldWindows = true;
    }

    /** Moves inputs' watermarks up to these, by their names, between two entries. None passes the time that its rows have shown. */
    public void raiseWatermarks(Map<String, Long> watermarksNs) {
        long sequence = entryContext.sequence();
        for (JobInput input : inputs) {
            long watermarkNs = Math.min(
                    watermarksNs.getOrDefault(input.name(), Operator.NO_TIME),
                    input.partitions().trustedNs());
            if (watermarkNs > input.watermark.watermarkNs()) {
                onWatermark(input, watermarkNs);
                entryContext.standAt(sequence);
            }
        }
    }

    /** Has steps give results between two entries, as a watermark would. */
    public void fire(Runnable firing) {
        entryContext.resume(entryContext.sequence(), 0, true);
        firing.run();
    }

    /** Whether results wait for any entry at all. */
    public boolean hasHeldWindows() {
        return hasHeldWindows;
    }

    /** Makes {@link #play} take the entries of these ascending sequences as bad rows, whatever the failure policy. */
    public void skip(long[] sequences) {
        skips = sequences.clone();
        nextSkip = 0;
    }

    /** Processes an entry that has its sequence already. A note has none, and leaves the sequence as it is. */
    public void play(long sequence, int kind, int channel, long value, @Nullable FlatRow row) {
        if (kind >= EntryKind.FIRST_NOTE) {
            accept(kind, channel, value, row);
            return;
        }
        entryContext.standAt(sequence - 1);
        if (isSkipped(sequence) && !(entryContext.isEnding() && EntryKind.isRecord(kind))) {
            passOver(kind, channel, value, row);
        } else {
            accept(kind, channel, value, row);
        }
        entryContext.standAt(sequence);
        if (owesWatermarks) {
            repeatWatermarks();
        }
    }

    /** Processes an entry at once, under the next sequence. */
    @Override
    public void accept(int kind, int channel, long value, @Nullable FlatRow row) {
        if (entryContext.isEnding()
                && (kind <= EntryKind.TICK || kind == EntryKind.TABLE_RELOAD || EntryKind.isOfPartition(kind))) {
            shed(kind, channel);
            return;
        }
        switch (kind) {
            case EntryKind.ROW -> {
                inputs[channel].onRecord(value);
                inputs[channel].path().onRow(Objects.requireNonNull(row));
                afterRow();
            }
            case EntryKind.UNREADABLE -> {
                FlatRow record = Objects.requireNonNull(row);
                chain.badRows.unreadable(
                        beginBadRow(inputs[channel], value),
                        inputs[channel].node().source(),
                        record.get(EntryKind.REASON),
                        record.get(EntryKind.TEXT));
            }
            case EntryKind.WATERMARK -> {
                inputs[channel].onArrival();
                onWatermark(inputs[channel], value);
            }
            case EntryKind.END -> onWatermark(inputs[channel], Operator.END_OF_TIME);
            case EntryKind.TICK -> onTick(value);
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
            case EntryKind.TABLE_RELOAD -> clearTable(inputs[channel]);
            case EntryKind.DISORDER -> inputs[channel].learnBy(value);
            case EntryKind.HEARD -> inputs[channel].heard(value);
            case EntryKind.REQUEST, EntryKind.ANSWER -> remember(kind, value, Objects.requireNonNull(row));
            default -> throw new IllegalStateException("there is no entry of kind " + kind);
        }
    }

    @Override
    public void stamp(long stampNs) {
        entryContext.stamp(stampNs);
    }

    /** Counts an entry that will never be processed. */
    public void shed(int kind, int channel) {
        if (EntryKind.isRecord(kind)) {
            inputs[channel].counters().shed().increment();
        }
    }

    /** Whether a step's next reply is for the row of this digest. */
    public boolean awaitsReply(int channel, long requestDigest) {
        return callers[channel].awaits(requestDigest);
    }

    /** Sends a query after the last entry. It is no entry itself, since it changes no result. */
    public void inspect(StateQuery query) {
        Objects.requireNonNull(keyed.get(query.step())).inspect(query);
    }

    /** Begins a snapshot after the last entry, and copies no page. Later stages add theirs as it reaches them. The caller closes it. */
    public CheckpointBarrier snapshot() {
        CheckpointBarrier barrier =
                new CheckpointBarrier(jobContext().stageStates().size());
        jobContext().barrier().set(barrier);
        if (requests != null) {
            requests.saveTo(barrier);
        }
        chain.checkpoint(barrier);
        return barrier;
    }

    /** Frees the operators' state. */
    @Override
    public void close() {
        chain.close();
    }

    private Map<String, List<StageState.StepState>> partitionsByStep() {
        return jobContext().stageStates().stream()
                .flatMap(stage -> stage.steps.stream())
                .sorted(Comparator.comparingInt(StageState.StepState::partition))
                .collect(Collectors.groupingBy(step -> step.node().name(), LinkedHashMap::new, Collectors.toList()));
    }

    private boolean isSkipped(long sequence) {
        while (nextSkip < skips.length && skips[nextSkip] < sequence) {
            nextSkip++;
        }
        return nextSkip < skips.length && skips[nextSkip] == sequence;
    }

    /** A pipeline that remembers no requests, as in a back-test, plays just their rows. */
    private void remember(int kind, long value, FlatRow note) {
        if (requests != null && kind == EntryKind.REQUEST) {
            requests.onRequest(value, note);
        } else if (requests != null) {
            requests.onAnswer(value, note);
        }
    }

    private void afterRow() {
        if (requests != null) {
            requests.afterRow();
        }
    }

    private void onTick(long nowNs) {
        entryContext.beginSignal(0);
        if (clockBroadcast != null) {
            clockBroadcast.onTick(nowNs);
        }
        for (JobInput input : inputs) {
            if (input.clock != null) {
                entryContext.attributeTo(input.index());
                input.clock.onTick(nowNs);
            }
        }
    }

    private void clearTable(JobInput table) {
        beginSignal(table);
        for (OperatorNode step :
                TableSteps.of(jobContext().plan(), table.node()).keepers()) {
            Objects.requireNonNull(keyed.get(step)).clearTable();
        }
    }

    private void passOver(int kind, int channel, long value, @Nullable FlatRow row) {
        if (EntryKind.isReply(kind)) {
            callers[channel].skipReply(value, chain.badRows);
        } else {
            FlatRow record = Objects.requireNonNull(row);
            chain.badRows.skipped(
                    beginBadRow(inputs[channel], value),
                    kind == EntryKind.ROW ? record.toString() : record.get(EntryKind.TEXT));
            afterRow();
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
        input.loading(false);
        boolean rises = input.watermark.advanceTo(watermarkNs);
        input.gate.onHeartbeat(watermarkNs);
        if (rises) {
            input.head.onWatermark(watermarkNs, 0);
        }
    }

    private void repeatWatermarks() {
        owesWatermarks = false;
        hasHeldWindows = false;
        for (JobInput input : inputs) {
            entryContext.resume(entryContext.sequence(), input.index(), true);
            input.head.onWatermark(input.watermark.watermarkNs(), 0);
        }
    }

    private void persist(SavedFields fields) {
        entryContext.standAt(fields.keep(entryContext.sequence()));
        int owed = fields.keep(hasHeldWindows ? 2 : owesWatermarks ? 1 : 0);
        owesWatermarks = owed > 0;
        hasHeldWindows = owed > 1;
        if (fields.keep(entryContext.isEnding())) {
            entryContext.endInputs();
        }
    }
}
