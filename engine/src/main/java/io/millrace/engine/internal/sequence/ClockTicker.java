package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.time.JobClock;
import org.jspecify.annotations.Nullable;

/** Turns a job's clock into ticks of its sequence: at most one a millisecond, and none that could change nothing. A journaled job
 * puts off each tick that fires nothing, and passes the latest on before its next entry. It belongs to the sequencer's thread. */
public final class ClockTicker {
    /** The longest that a stage with a ticker may park. */
    public static final long MAX_PARK_NS = 10_000_000;

    /** What {@link #begin} gives when it is too soon. */
    public static final long NOT_DUE = Long.MIN_VALUE;

    private static final long PERIOD_NS = 1_000_000;

    private final Sequencer sequencer;
    private final JobClock clock;
    private final EntryContext entryContext;
    private final JobInput[] inputs;
    private final boolean hasClockSteps;
    private final @Nullable TickNeed need;
    private long lastTickNs;
    private long lastPassedNs;

    ClockTicker(Sequencer sequencer, StageRunner runner) {
        this.sequencer = sequencer;
        this.hasClockSteps = runner.hasClockSteps();
        this.need = runner.jobContext().journal().isDurable() ? new TickNeed(runner) : null;
        this.clock = runner.jobContext().clock();
        this.entryContext = runner.entryContext();
        this.inputs = runner.inputs().toArray(JobInput[]::new);
    }

    /**
     * Reads the clock, and gives the time for a {@link #tick}; if {@code eager}, even within a millisecond of the last. The caller first
     * has to pass on all rows that were published by now, or an input whose rows wait in a ring would seem silent.
     */
    public long begin(boolean eager) {
        long nowNs = clock.readNs();
        if (nowNs - lastTickNs < (eager ? 1 : PERIOD_NS)) {
            return NOT_DUE;
        }
        lastTickNs = nowNs;
        for (JobInput input : inputs) {
            if (input.clock != null
                    && input.clock.isSilentAt(nowNs)
                    && input.waitingRows().get() > 0) {
                sequencer.offer(EntryKind.HEARD, input.index(), nowNs, null);
            }
        }
        return nowNs;
    }

    public void tick(long nowNs) {
        sequencer.commit();
        if (!isHeeded(nowNs)) {
            return;
        }
        sequencer.putOffTick(nowNs);
        if (need == null || need.isNeededAt(nowNs, lastPassedNs)) {
            lastPassedNs = nowNs;
            sequencer.settleClock();
        }
    }

    /** Silence counts only while the job runs. */
    void start(long downtimeNs) {
        lastTickNs = clock.readNs();
        lastPassedNs = lastTickNs;

        for (JobInput input : inputs) {
            if (input.clock != null) {
                sequencer.offer(EntryKind.HEARD, input.index(), input.clock.heardAfter(downtimeNs, lastTickNs), null);
            }
        }
    }

    private boolean isHeeded(long nowNs) {
        boolean isHeeded = false;
        for (JobInput input : inputs) {
            if (input.isLoading()) {
                return false;
            }
            isHeeded |= !input.hasEnded() && (hasClockSteps || (input.clock != null && input.clock.heeds(nowNs)));
        }
        return isHeeded && !entryContext.isEnding();
    }
}
