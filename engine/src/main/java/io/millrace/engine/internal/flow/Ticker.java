package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.JobClock;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a job's clock into ticks of its sequence, at most one a millisecond. It belongs to the sequencer's thread. */
public final class Ticker {
    /** The longest that a stage with a ticker may park. */
    public static final long MAX_PARK_NS = 10_000_000;

    /** What {@link #begin} gives when it is too soon. */
    public static final long NOT_DUE = Long.MIN_VALUE;

    private static final long PERIOD_NS = 1_000_000;

    private final JobClock clock;
    private final Trace trace;
    private final Input[] inputs;
    private final @Nullable ClockFeed clockFeed;
    private long lastTickNs;

    Ticker(JobClock clock, Trace trace, List<Input> clocked, @Nullable ClockFeed clockFeed) {
        this.clockFeed = clockFeed;
        this.clock = clock;
        this.trace = trace;
        this.inputs = clocked.toArray(Input[]::new);
    }

    /** Silence counts only while the job runs. */
    public void start() {
        lastTickNs = clock.readNs();
        Arrays.stream(inputs)
                .forEach(input -> Objects.requireNonNull(input.clock).heard(lastTickNs));
    }

    /**
     * Reads the clock, and gives the time for a {@link #tick}; if {@code eager}, even within a millisecond of the last. The caller first has to pass on
     * all rows that were published by now, or an input whose rows wait in a ring would seem silent.
     */
    public long begin(boolean eager) {
        long nowNs = clock.readNs();
        if (nowNs - lastTickNs < (eager ? 1 : PERIOD_NS)) {
            return NOT_DUE;
        }
        lastTickNs = nowNs;
        for (Input input : inputs) {
            if (input.clock != null && input.waitingRows().get() > 0) {
                input.clock.heard(nowNs);
            }
        }
        return nowNs;
    }

    public void tick(long nowNs) {
        if (trace.isEnding()) {
            return;
        }
        trace.beginSignal(0);
        if (clockFeed != null) {
            clockFeed.onTick(nowNs);
        }
        for (Input input : inputs) {
            trace.attributeTo(input.index());
            Objects.requireNonNull(input.clock).onTick(nowNs);
        }
    }
}
