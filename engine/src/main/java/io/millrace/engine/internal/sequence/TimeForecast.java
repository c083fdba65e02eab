package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.InputClock;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.OperatorSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import io.millrace.operators.internal.transform.UnionOperator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The watermark and the silence that a tick would bring one node, worked out as the operators would without running them. Those before it
 * have to be advanced first. It belongs to the sequencer's thread, and sees other threads' steps a moment late.
 */
final class TimeForecast {
    private final Node node;
    private final TimeForecast[] upstream;
    private final @Nullable JobInput input;
    private final @Nullable UnionOperator union;

    /** One for each partition. */
    private final Stateful[] operators;

    private final LongSupplier[] timerQueues;
    private final @Nullable OperatorSpec spec;

    /** The time that the node itself would reach. */
    private long reachedNs = Operator.NO_TIME;

    // What it would pass on.
    private long watermarkNs = Operator.NO_TIME;
    private long silenceNs;

    /** The time that the last journaled tick brought it. */
    private long sentNs = Operator.NO_TIME;

    private TimeForecast(Node node, Map<Node, TimeForecast> earlier, List<JobInput> inputs, List<StageState> stages) {
        List<StageState.StepState> partitions = stages.stream()
                .flatMap(stage -> stage.steps.stream())
                .filter(step -> step.node() == node)
                .toList();
        this.node = node;
        this.spec = node instanceof OperatorNode step && step.work() instanceof StepWork.ByOperator work
                ? work.spec()
                : null;
        this.upstream = node.upstream().stream()
                .limit(spec instanceof LookupJoinSpec ? 1 : Long.MAX_VALUE)
                .map(before -> Objects.requireNonNull(earlier.get(before)))
                .toArray(TimeForecast[]::new);
        this.input =
                inputs.stream().filter(each -> each.node() == node).findFirst().orElse(null);
        this.union = stages.stream()
                .flatMap(stage -> Stream.ofNullable(stage.unions.get(node)))
                .findFirst()
                .orElse(null);
        this.operators = partitions.stream().map(StageState.StepState::operator).toArray(Stateful[]::new);
        this.timerQueues = partitions.stream()
                .flatMap(step -> step.store().timerQueues().stream())
                .toArray(LongSupplier[]::new);
    }

    /** One for each node, in the order in which they are to be advanced. */
    static TimeForecast[] of(JobContext job, List<JobInput> inputs) {
        Map<Node, TimeForecast> all = new LinkedHashMap<>();
        for (Node node : job.plan().nodes()) {
            all.put(node, new TimeForecast(node, all, inputs, job.stageStates()));
        }
        return all.values().toArray(TimeForecast[]::new);
    }

    void advanceTo(long nowNs) {
        if (input != null) {
            InputClock clock = input.clock;
            watermarkNs = input.watermark.watermarkNs();
            watermarkNs = clock == null || node.isTimed() ? watermarkNs : Math.max(watermarkNs, nowNs);
            silenceNs = clock == null ? 0 : clock.silenceAt(nowNs);
        } else if (upstream.length == 1) {
            watermarkNs = upstream[0].watermarkNs;
            silenceNs = upstream[0].silenceNs;
        } else if (upstream.length > 1) {
            combine();
        }
        reachedNs = Operator.reachedNs(Operator.NO_TIME, watermarkNs, silenceNs);
        long lagNs = spec instanceof TimeShiftSpec shift
                ? -shift.byNs()
                : operators.length == 0 ? 0 : operators[0].watermarkLagNs();
        watermarkNs = watermarkNs == Operator.NO_TIME ? watermarkNs : Operator.heldBackNs(watermarkNs, lagNs);
        if (silenceNs > 0 && holdsResults()) {
            watermarkNs = Operator.reachedNs(Operator.NO_TIME, watermarkNs, silenceNs);
            silenceNs = 0;
        }
    }

    /** Whether the tick would run one of its timers. */
    boolean hasDueTimer(long nowNs) {
        // An as-of join answers by its right stream alone, where that is ahead.
        long answeredNs = spec instanceof AsOfJoinSpec ? Math.max(reachedNs, upstream[1].watermarkNs) : reachedNs;
        for (Stateful operator : operators) {
            if (operator.nextClockTimerNs() <= nowNs || isDue(operator.nextResultNs(), answeredNs)) {
                return true;
            }
        }
        for (LongSupplier queue : timerQueues) {
            long nextNs = queue.getAsLong();
            if (!isOfTheClock(nextNs) && isDue(Durations.plus(nextNs, operators[0].timerLagNs()), reachedNs)) {
                return true;
            }
        }
        return false;
    }

    boolean hasTimer() {
        for (LongSupplier queue : timerQueues) {
            if (queue.getAsLong() != Long.MAX_VALUE) {
                return true;
            }
        }
        return false;
    }

    /** Whether its timers only free memory. */
    boolean onlyExpires() {
        return spec instanceof LookBackSpec || spec instanceof DeduplicateSpec;
    }

    boolean isSilent() {
        return silenceNs > 0;
    }

    void onTickJournaled() {
        sentNs = reachedNs;
    }

    /** A watermark waits behind an open call, and sending it again would not bring it sooner. */
    private boolean isDue(long timeNs, long byNs) {
        return timeNs != Long.MAX_VALUE && timeNs <= byNs && !(node.has(Node.Trait.CALLED) && timeNs <= sentNs);
    }

    private boolean isOfTheClock(long timeNs) {
        for (Stateful operator : operators) {
            if (operator.nextClockTimerNs() == timeNs) {
                return true;
            }
        }
        return false;
    }

    private boolean holdsResults() {
        for (Stateful operator : operators) {
            if (operator.holdsResults()) {
                return true;
            }
        }
        return false;
    }

    /** By the rule of {@link UnionOperator}. */
    private void combine() {
        long leastActiveNs = Operator.END_OF_TIME;
        long highestNs =
                union != null ? union.endedAtNs() : operators.length > 0 ? operators[0].endedAtNs() : Operator.NO_TIME;
        long shortestSilenceNs = Long.MAX_VALUE;
        for (TimeForecast side : upstream) {
            highestNs = side.watermarkNs == Operator.END_OF_TIME ? highestNs : Math.max(highestNs, side.watermarkNs);
            if (side.silenceNs == 0) {
                leastActiveNs = Math.min(leastActiveNs, side.watermarkNs);
            } else {
                shortestSilenceNs = Math.min(shortestSilenceNs, side.silenceNs);
            }
        }
        boolean allIdle = leastActiveNs == Operator.END_OF_TIME && shortestSilenceNs != Long.MAX_VALUE;
        watermarkNs = allIdle ? highestNs : leastActiveNs;
        silenceNs = allIdle ? shortestSilenceNs : 0;
    }
}
