package io.millrace.engine.internal.input;

import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.PartitionPositions;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.metrics.InputCounters;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TimeRequirements;
import io.millrace.engine.internal.stage.BadRowHandler;
import io.millrace.engine.internal.stage.ExcludedRows;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.engine.internal.time.RowTime;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One input of a running job, as the sequencer sees it. */
public final class JobInput {
    private static final String WATERMARK_KEY = "watermark/";
    private static final String PARTITIONS_KEY = "partitions/";

    public final Operator head;
    public final FlatRow view;

    public final InputWatermark watermark;
    final Arrival arrival;
    public final @Nullable InputClock clock;
    final @Nullable RowTime time;
    final @Nullable ClockBroadcast clockBroadcast;
    public final JumpGate gate;
    private final TimeRequirements needs;

    private final int index;
    private final InputNode node;
    private final InputPartitions partitions;
    private final RowPath sharedPath;
    private final PathChoice choice;
    private final InputCounters counters;
    private final StepCounters step;
    private final EntryContext entryContext;
    private final BadRowHandler badRows;
    private final ExcludedRows excluded;
    final @Nullable ChangeFields changes;
    private final JournalAccess journal;
    private @Nullable RateLimiter rateLimiter;
    private Producers producers = new Producers();
    private boolean isLoading;

    /** What its producers use, which passes from one version of the pipeline to the next. */
    private static final class Producers {
        final AtomicInteger waitingRows = new AtomicInteger();
        volatile @Nullable Throwable sourceFailure;
        volatile @Nullable JobInput latest;
    }

    public JobInput(int index, OperatorChain chain, @Nullable ClockBroadcast clockBroadcast) {
        JobContext jobContext = chain.jobContext;
        this.index = index;
        this.journal = jobContext.journal();
        this.node = jobContext.plan().inputs().get(index);
        this.head = chain.readersOf(node);
        this.view = FlatRow.view(node.schema());
        this.counters = jobContext.counters().input(index);
        this.watermark = counters.watermark();
        boolean isLive = node.source() == null
                || node.isLive()
                || (node.source() instanceof StoredSource stream && !stream.isStored());
        this.arrival = new RowArrival(chain.entryContext, jobContext.clock(), isLive, counters.early());
        this.partitions = new InputPartitions(watermark, arrival);
        this.needs = TimeRequirements.of(jobContext.plan(), node);
        this.gate = new JumpGate(index, chain, needs, partitions, arrival, head);
        this.clock = jobContext.plan().needsClock(node)
                ? new InputClock(jobContext.clock(), node.idleTimeoutNs(), watermark, arrival, partitions, gate, head)
                : null;
        chain.stageState.fields.put(WATERMARK_KEY + node.name(), watermark);
        chain.stageState.fields.put(InputPartitions.keyOf(node.name()), partitions::persistOffsets);
        chain.stageState.fields.put("epochs of " + node.name(), partitions::persistEpochs);
        chain.stageState.fields.put(PARTITIONS_KEY + node.name(), partitions::persistWatermarks);
        chain.stageState.fields.put("learning/" + node.name(), watermark::persistLearning);
        chain.stageState.fields.put("partitions-learning/" + node.name(), partitions::persistLearning);
        chain.stageState.fields.put("held/" + node.name(), gate.held());
        chain.stageState.fields.put("early/" + node.name(), counters.early());
        chain.stageState.counts.put("read/" + node.name(), counters.sequenced());
        if (clock != null) {
            chain.stageState.fields.put("silence/" + node.name(), clock);
        }
        Node reader = jobContext.plan().readersOf(node).get(0);
        this.rateLimiter = jobContext.plan().pacesAnInput(reader) && !jobContext.isolated()
                ? jobContext.newRateLimiter((StepWork.Pace) ((OperatorNode) reader).work())
                : null;
        // A source that has yet to be read, as while tables load, is not silent.
        producers.waitingRows.set(jobContext.purpose() == JobContext.Purpose.LIVE && node.source() != null ? 1 : 0);
        TimeSpec spec = node.time();
        this.time = spec == null ? null : RowTime.of(node.schema(), spec);
        this.clockBroadcast = clockBroadcast;
        this.entryContext = chain.entryContext;
        this.badRows = chain.badRows;
        this.excluded = new ExcludedRows(jobContext.plan(), node);
        this.changes = ChangeFields.of(node.schema()).orElse(null);
        this.step = jobContext.counters().step(node);
        this.sharedPath = InputPath.of(this, entryContext);
        RowPath specialized = jobContext.specialized(sharedPath, RowPath.class);
        this.choice = new PathChoice(
                jobContext.isWarm() ? sharedPath : specialized, specialized, counters.sequenced(), System::nanoTime);
    }

    /** Takes the place of the same input in the version before. */
    public void takeOverFrom(JobInput earlier) {
        rateLimiter = earlier.rateLimiter;
        producers = earlier.producers;
        producers.latest = this;
    }

    /** This input in the version that runs now. Any thread may ask. */
    public JobInput latest() {
        return Objects.requireNonNullElse(producers.latest, this);
    }

    /** See {@link JournalAccess#lastPosition}. */
    public OptionalLong lastPosition() {
        return journal.lastPosition(index);
    }

    /** Where an input stood in a checkpoint's fields. The highest time is that of its fastest partition. */
    public static InputWatermark.Saved timesIn(Map<String, long[]> fields, String input) {
        List<InputWatermark.Saved> all = new ArrayList<>();
        Optional.ofNullable(fields.get(WATERMARK_KEY + input))
                .ifPresent(values -> SavedFields.load(saved -> all.add(InputWatermark.Saved.read(saved)), values));
        long watermarkNs = all.isEmpty() ? Operator.NO_TIME : all.get(0).watermarkNs();
        Optional.ofNullable(fields.get(PARTITIONS_KEY + input))
                .ifPresent(values -> SavedFields.load(
                        saved -> IntStream.range(0, saved.keep(0))
                                .forEach(i -> all.add(InputWatermark.Saved.read(saved))),
                        values));
        return new InputWatermark.Saved(
                watermarkNs,
                all.stream().mapToLong(InputWatermark.Saved::highestNs).max().orElse(Operator.NO_TIME));
    }

    /** The rate limit that its producers keep, if it has one. */
    public @Nullable RateLimiter rateLimiter() {
        return rateLimiter;
    }

    /** The path for the next row. */
    public RowPath path() {
        return choice.path();
    }

    public RowPath sharedPath() {
        return sharedPath;
    }

    /** Whether {@link #path} has turned to the specialized code, for good. Any thread may ask, and hears a moment late. */
    public boolean isSpecialized() {
        return choice.isSpecialized();
    }

    public InputPartitions partitions() {
        return partitions;
    }

    public int index() {
        return index;
    }

    public InputNode node() {
        return node;
    }

    public String name() {
        return counters.name();
    }

    /** A name that stays, whatever the input is renamed to. */
    public String lastingName() {
        return journal.nameFor(name()).orElse(name());
    }

    public InputCounters counters() {
        return counters;
    }

    /** The rows that producers hold and can't get in yet. They keep count only for an input that can go idle. */
    public AtomicInteger waitingRows() {
        return producers.waitingRows;
    }

    /** Leaves the cause for the {@link EntryKind#SOURCE_FAILED} entry that follows. */
    public void sourceFailed(Throwable cause) {
        producers.sourceFailure = cause;
    }

    public boolean hasEnded() {
        return watermark.watermarkNs() == Operator.END_OF_TIME;
    }

    /** Whether it is a table that is being loaded anew. The clock waits for that, so that it fires no result against half a table. */
    public boolean isLoading() {
        return isLoading;
    }

    public void loading(boolean value) {
        isLoading = value;
    }

    /** Whether its bound on disorder starts from a sample of its source. */
    public boolean samplesDisorder() {
        return samplesDisorder(needs, node);
    }

    /** The same for an input of a plan that has yet to be built. */
    public static boolean samplesDisorder(Plan plan, InputNode node) {
        return samplesDisorder(TimeRequirements.of(plan, node), node);
    }

    private static boolean samplesDisorder(TimeRequirements needs, InputNode node) {
        return !needs.newBound().isStated()
                && needs.usesWatermark()
                && !needs.hasLateOutput()
                && node.source() instanceof StoredSource file
                && file.isStored();
    }

    /** Says whether the next rows' caller waits for their results. It is for the one publisher of an inline job with no journal. */
    public void awaitResults(boolean awaits) {
        gate.awaitResults(awaits);
    }

    /** Says under which schema the checkpoint that has just been loaded was written. */
    public void restoredFrom(Schema saved) {
        gate.held().decode(saved);
    }

    /** The rule for its bound that a start puts into the sequence; empty if there is none, or the source's reader gives it. */
    public OptionalLong startingRule() {
        return watermark.bound().isStated() || samplesDisorder()
                ? OptionalLong.empty()
                : OptionalLong.of(needs.ruleWithoutSample());
    }

    public void learnBy(long rule) {
        watermark.learnBy(rule);
        partitions.learnBy(rule);
    }

    /** Takes the time of a row that is not the usual one, and says whether the watermark rose. */
    boolean onOtherTime(long timeNs) {
        return partitions.isInUse()
                ? watermark.follow(partitions.onTime(entryContext.position(), timeNs), partitions.disorderNs())
                : watermark.onOtherRow(timeNs, arrival);
    }

    public void onArrival() {
        if (clock != null) {
            clock.onArrival();
        }
    }

    public void heard(long timeNs) {
        if (clock != null) {
            clock.heard(timeNs);
        }
    }

    /** Notes where a record stood, before it is processed. */
    public void onRecord(long position) {
        entryContext.position(position);
        if (partitions.isInUse()) {
            partitions.onRecord(position);
        }
    }

    /** Takes an entry that says how a partition stands. */
    public void onPartition(int kind, long position) {
        long reachedNs = partitions.onReport(kind, position);
        if (kind != EntryKind.PARTITION_OPEN) {
            gate.onSilenceOf(PartitionPositions.partition(position));
        }
        if (time != null && watermark.follow(reachedNs, partitions.disorderNs())) {
            head.onWatermark(watermark.watermarkNs(), 0);
        }
        if (clock != null && kind == EntryKind.PARTITION_IDLE && partitions.noneIsOpen()) {
            clock.onAllIdle();
        }
    }

    public Throwable sourceFailure() {
        return Objects.requireNonNull(producers.sourceFailure);
    }

    void reject(FlatRow row, BadRowException noTime) {
        if (changes != null && changes.needsNoTime(row)) {
            head.onRow(row, Operator.NO_TIME);
        } else if (!excluded.test(row)) {
            badRows.reject(step, row, noTime);
        }
    }
}
