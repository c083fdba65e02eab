package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.runner.StageRunner;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.TimeUnit;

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
    private TimeForecast[] nodes = {};

    TickNeed(StageRunner runner) {
        this.jobContext = runner.jobContext();
        this.inputs = runner.inputs().toArray(JobInput[]::new);
    }

    /** A tick that is needed has to be journaled. A timer that another thread has yet to set is seen at a later call. */
    boolean isNeededAt(long nowNs, long lastJournaledNs) {
        if (nodes.length == 0) {
            // The later stages are built after this one.
            nodes = TimeForecast.of(jobContext, List.of(inputs));
        }
        VarHandle.acquireFence();
        boolean isNeeded = false;
        boolean isSilent = false;
        boolean hasTimer = false;
        boolean isOverdue = nowNs - lastJournaledNs >= UNHURRIED_NS;
        for (JobInput input : inputs) {
            isNeeded |= input.clock != null && input.clock.changesAt(nowNs);
        }
        for (TimeForecast node : nodes) {
            node.advanceTo(nowNs);
            isNeeded |= (isOverdue || !node.onlyExpires()) && node.hasDueTimer(nowNs);
            isSilent |= node.isSilent();
            hasTimer |= !node.onlyExpires() && node.hasTimer();
        }
        if (!isNeeded && !(isOverdue && isSilent && hasTimer)) {
            return false;
        }
        for (TimeForecast node : nodes) {
            node.onTickJournaled();
        }
        return true;
    }
}
