package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.input.InputClock;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.TimeShiftSpec;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Says whether a tick has to be journaled now. All that time does by itself comes from a timer, or from an input that falls silent. Any other tick
 * only moves the time that the steps have reached, which a later one does as well. It belongs to the sequencer's thread.
 */
final class TickNeed {
    /**
     * The period of ticks that only free memory, or note how long a timer has waited. Silence counts up to the journal's last entry, so this is
     * the most of it that a crash can lose.
     */
    private static final long UNHURRIED_NS = TimeUnit.MINUTES.toNanos(1);

    private final JobContext jobContext;
    private final JobInput[] inputs;
    private final boolean hasClockSteps;

    /** How far a step's time can be ahead of its inputs'. */
    private final long shiftNs;

    private boolean hasQueues;
    private LongSupplier[] firingQueues = {};

    /** Those of steps whose timers only free memory, and wait out an allowed lateness for that. */
    private LongSupplier[] expiringQueues = {};

    TickNeed(StageRunner runner) {
        this.jobContext = runner.jobContext();
        this.inputs = runner.inputs().toArray(JobInput[]::new);
        this.hasClockSteps = runner.hasClockSteps();
        this.shiftNs = jobContext.plan().nodes().stream()
                .mapToLong(node -> node instanceof OperatorNode step
                                && step.work() instanceof StepWork.ByOperator work
                                && work.spec() instanceof TimeShiftSpec shift
                        ? Math.max(0, shift.byNs())
                        : 0)
                .reduce(0, Durations::plus);
    }

    /** A timer that another thread has yet to set is seen at a later call. */
    boolean isNeededAt(long nowNs, long lastJournaledNs) {
        if (!hasQueues) {
            // The later stages are built after this one.
            firingQueues = queuesOf(step -> !onlyExpires(step));
            expiringQueues = queuesOf(TickNeed::onlyExpires);
            hasQueues = true;
        }
        long watermarkNs = Operator.NO_TIME;
        long silenceNs = 0;
        boolean followsClock = hasClockSteps;
        for (JobInput input : inputs) {
            InputClock clock = input.clock;
            if (clock != null && clock.changesAt(nowNs)) {
                return true;
            }
            if (input.node().isTimed()) {
                // A union goes on from an ended input's last watermark, which only the union knows. The end of time
                // stands in.
                watermarkNs = Math.max(watermarkNs, input.watermark.watermarkNs());
                silenceNs = Math.max(silenceNs, clock == null ? 0 : clock.silenceAt(nowNs));
            } else {
                followsClock |= clock != null;
            }
        }
        long reachedNs = Math.max(
                followsClock ? nowNs : Operator.NO_TIME,
                silenceNs == 0 ? Operator.NO_TIME : Operator.reachedNs(Operator.NO_TIME, watermarkNs, silenceNs));
        long dueNs = Math.min(Durations.plus(reachedNs, shiftNs), Long.MAX_VALUE - 1);
        long firingNs = nextTimeNs(firingQueues);
        return firingNs <= dueNs
                || (nowNs - lastJournaledNs >= UNHURRIED_NS
                        && (nextTimeNs(expiringQueues) <= dueNs || (silenceNs > 0 && firingNs != Long.MAX_VALUE)));
    }

    private LongSupplier[] queuesOf(Predicate<OperatorNode> isWanted) {
        return jobContext.stageStates().stream()
                .flatMap(stage -> stage.steps.stream())
                .filter(step -> isWanted.test(step.node()))
                .flatMap(step -> step.store().timerQueues().stream())
                .toArray(LongSupplier[]::new);
    }

    private static boolean onlyExpires(OperatorNode step) {
        return step.work() instanceof StepWork.Keyed keyed
                && (keyed.spec() instanceof LookBackSpec || keyed.spec() instanceof DeduplicateSpec);
    }

    private static long nextTimeNs(LongSupplier[] queues) {
        VarHandle.acquireFence();
        long nextNs = Long.MAX_VALUE;
        for (LongSupplier queue : queues) {
            nextNs = Math.min(nextNs, queue.getAsLong());
        }
        return nextNs;
    }
}
