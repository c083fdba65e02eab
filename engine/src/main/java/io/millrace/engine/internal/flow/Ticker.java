package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.JobClock;
import org.jspecify.annotations.Nullable;

/** Turns a job's clock into ticks of its sequence: at most one a millisecond, and none that could change nothing. It belongs to the sequencer's thread. */
public final class Ticker {
    /** The longest that a stage with a ticker may park. */
    public static final long MAX_PARK_NS = 10_000_000;

    /** What {@link #begin} gives when it is too soon. */
    public static final long NOT_DUE = Long.MIN_VALUE;

    private static final long PERIOD_NS = 1_000_000;

    private final Sequencer sequencer;
    private final JobClock clock;
    private final Trace trace;
    private final Input[] inputs;
    private final @Nullable ClockFeed clockFeed;
    private long lastTickNs;

    Ticker(Sequencer sequencer, JobClock clock, @Nullable ClockFeed clockFeed) {
        this.sequencer = sequencer;
        this.clockFeed = clockFeed;
        this.clock = clock;
        this.trace = sequencer.trace();
        this.inputs = sequencer.inputs().toArray(Input[]::new);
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
        for (Input input : inputs) {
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
        for (Input input : inputs) {
            if (!trace.isEnding()
                    && !input.hasEnded()
                    && (clockFeed != null || (input.clock != null && input.clock.heeds(nowNs)))) {
                sequencer.offer(EntryKind.TICK, 0, nowNs, null);
                sequencer.commit();
                return;
            }
        }
    }

    /** Silence counts only while the job runs. */
    void start(long downtimeNs) {
        lastTickNs = clock.readNs();
        for (Input input : inputs) {
            if (input.clock != null) {
                sequencer.offer(EntryKind.HEARD, input.index(), input.clock.heardAfter(downtimeNs, lastTickNs), null);
            }
        }
    }

    void onTick(long nowNs) {
        trace.beginSignal(0);
        if (clockFeed != null) {
            clockFeed.onTick(nowNs);
        }
        for (Input input : inputs) {
            if (input.clock != null) {
                trace.attributeTo(input.index());
                input.clock.onTick(nowNs);
            }
        }
    }
}
