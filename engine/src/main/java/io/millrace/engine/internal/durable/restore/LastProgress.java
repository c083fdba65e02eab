package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.durable.match.BufferHistory;
import io.millrace.engine.internal.durable.match.StateMatch;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.internal.runner.StepRestorer;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import io.millrace.operators.internal.transform.ReorderBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * How far the last run had got with its results. The new pipeline plays the journal to just that point: short of it, results would be written again,
 * and past it they would be lost. One thread owns it.
 */
public final class LastProgress {
    private static final String REACHED = "reached";

    private final StateMatch match;
    private final VersionHistory history;
    private final SavedState saved;
    private final Map<String, LongUnaryOperator> holds = new HashMap<>();
    private final Map<String, Long> watermarksNs = new HashMap<>();

    /** The times that steps had reached, in the pipeline's order. Silence takes them past their inputs' watermarks. */
    private final Map<String, Long> stepTimesNs = new LinkedHashMap<>();

    /** When the joins that were added later give the first of the results that they hold. */
    private final Map<String, Long> joinTimesNs = new HashMap<>();

    /** Loads the last run's state into the new pipeline. */
    @FunctionalInterface
    public interface Carrier {
        Playback load() throws IOException;
    }

    /**
     * @param history ends with the new version, and its skips
     * @param saved as the last pipeline loaded it
     */
    public LastProgress(
            StateMatch match, Plan plan, VersionHistory history, SavedState saved, boolean rebuilds, Carrier carrier)
            throws IOException {
        this.match = match;
        this.history = history;
        this.saved = saved;
        boolean hasOtherTimings = BufferHistory.hasOtherTimings(history);
        // A row that is now skipped may be what took the old watermark so far.
        boolean skipsAnew = !history.version(history.versions().size()).skips().isEmpty();
        Map<String, InputWatermark.Saved> times = match.oldTimes(saved);
        Map<String, Long> laggingNs = new HashMap<>();
        boolean canIdle = false;
        for (InputNode input : plan.inputs()) {
            InputWatermark.Saved old = times.get(input.name());
            TimeSpec time = input.time();
            if (old != null && time != null && (hasOtherTimings || !skipsAnew)) {
                watermarksNs.put(input.name(), old.watermarkNs());
                canIdle |= time.idleTimeoutNs() > 0;
                if (hasOtherTimings && old.watermarkNs() < Durations.plus(old.highestNs(), -time.disorderNs())) {
                    laggingNs.put(input.name(), old.watermarkNs());
                }
            }
        }
        if (rebuilds || !laggingNs.isEmpty()) {
            holds.putAll(match.holds(saved, laggingNs));
        }
        List<String> joins = rebuilds ? BufferHistory.laterJoins(history, match) : List.of();
        boolean needsStepTimes = hasOtherTimings && canIdle;
        if (needsStepTimes || !joins.isEmpty()) {
            try (Playback carried = carrier.load()) {
                if (needsStepTimes) {
                    readStepTimes(plan, carried);
                }
                joins.forEach(join ->
                        joinTimesNs.put(join, carried.stateOf(join).operator().nextResultNs()));
            }
        }
    }

    /** By the name of each step, how far its time may go as the journal is played. */
    public Map<String, LongUnaryOperator> holds() {
        return holds;
    }

    /**
     * Plays to the last checkpoint.
     *
     * @param taken the steps whose state will be the playback's
     */
    public void play(Playback playback, Set<String> taken, Runnable check) throws IOException {
        List<WrittenRows> buffers = buffersOf(playback, taken);
        for (long stop : buffers.stream()
                .flatMapToLong(WrittenRows::stops)
                .sorted()
                .distinct()
                .toArray()) {
            playback.advanceTo(Math.min(stop, saved.sequence()), (sequence, timeNs) -> check.run());
            buffers.forEach(buffer -> buffer.look(stop));
        }
        playback.advanceTo(saved.sequence(), (sequence, timeNs) -> check.run());
        playback.runner.raiseWatermarks(watermarksNs);
        playback.runner.fire(() -> {
            stepTimesNs.forEach(
                    (step, timeNs) -> ((Operator) playback.stateOf(step).operator()).onWatermark(timeNs, 0));
            buffers.forEach(WrittenRows::release);
        });
    }

    /** Those of the taken joins in which, after {@link #play}, rows from before the join was added wait. */
    public Set<String> joinsThatRepeat(Playback playback, Set<String> taken) {
        return joinTimesNs.entrySet().stream()
                .filter(join -> taken.contains(join.getKey())
                        && playback.stateOf(join.getKey()).operator().nextResultNs() < join.getValue())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private void readStepTimes(Plan plan, Playback carried) {
        for (Node node : plan.nodes()) {
            OperatorSpec spec = StepWork.specOf(node);
            if ((spec instanceof TumblingSpec || spec instanceof SlidingSpec || spec instanceof ReorderSpec)
                    && match.keepsPace(node.name())) {
                long reachedNs =
                        carried.stateOf(node.name()).operator().stepValues().number(REACHED);
                if (reachedNs != Operator.NO_TIME) {
                    stepTimesNs.put(node.name(), reachedNs);
                    holds.put(node.name(), timeNs -> Math.min(timeNs, reachedNs));
                }
            }
        }
    }

    /** In the pipeline's order, since what one releases may wait in the next. A new branch has written nothing. */
    private List<WrittenRows> buffersOf(Playback playback, Set<String> taken) throws IOException {
        Map<String, Set<String>> earlier = match.earlierBuffers();
        Set<String> inserted = match.insertedBuffers();
        List<WrittenRows> buffers = new ArrayList<>();
        for (Node node : playback.jobContext.plan().nodes()) {
            String name = node.name();
            if (earlier.containsKey(name) || inserted.contains(name)) {
                List<StateValues> waiting = new ArrayList<>();
                for (String old : earlier.getOrDefault(name, Set.of())) {
                    waiting.addAll(StepRestorer.waitingRows(saved, old));
                }
                ReorderBuffer buffer = (ReorderBuffer) playback.stateOf(name).operator();
                // A saved row that passed it would be lost in a rebuild, and counted twice by an added aggregate.
                buffer.holdLike(waiting);
                // A row that waits in a buffer that is thrown away would never reach the steps after it.
                buffers.add(new WrittenRows(
                        buffer,
                        waiting,
                        taken.contains(name) ? BufferHistory.of(history, match, name) : new BufferHistory(0, 0)));
            }
        }
        return buffers;
    }
}
