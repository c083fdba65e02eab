package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Clocked;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.Persistent;
import java.util.List;

/** Gives the job's clock to the steps that follow it, earlier steps first. It belongs to the sequencer's thread. */
final class ClockFeed implements Persistent {
    private final JobClock clock;
    private final Trace trace;
    private final Clocked[] steps;
    private long lastNs = Operator.NO_TIME;

    ClockFeed(JobClock clock, Trace trace, List<KeyedPort> steps) {
        this.clock = clock;
        this.trace = trace;
        this.steps = steps.toArray(Clocked[]::new);
    }

    /** Passes on the time at which an entry of this input arrives, as that entry's first doing. */
    void beforeEntry(int inputIndex) {
        trace.beginSignal(inputIndex);
        onTick(clock.arrivalNs());
        trace.resume(trace.sequence() - 1, inputIndex, false);
    }

    /** A tick waits for earlier rows, which may since have read a later time. */
    void onTick(long nowNs) {
        lastNs = Math.max(lastNs, nowNs);
        for (Clocked step : steps) {
            step.onClock(lastNs);
        }
    }

    @Override
    public void persist(Fields fields) {
        lastNs = fields.keep(lastNs);
    }
}
