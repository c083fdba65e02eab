package io.millrace.engine.internal.input;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.ClockListener;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.List;

/** Gives the job's clock to the steps that follow it, earlier steps first. It belongs to the sequencer's thread. */
public final class ClockBroadcast implements Persistent {
    private final JobClock clock;
    private final EntryContext entryContext;
    private final ClockListener[] steps;
    private long lastNs = Operator.NO_TIME;

    public ClockBroadcast(JobClock clock, EntryContext entryContext, List<KeyedPort> steps) {
        this.clock = clock;
        this.entryContext = entryContext;
        this.steps = steps.toArray(ClockListener[]::new);
    }

    /** Passes on the time at which an entry of this input arrives, before the entry itself has any effect. */
    public void beforeEntry(int inputIndex) {
        entryContext.beginSignal(inputIndex);
        onTick(clock.arrivalNs());
        entryContext.resume(entryContext.sequence() - 1, inputIndex, false);
    }

    /** A tick waits for earlier rows, which may since have read a later time. */
    public void onTick(long nowNs) {
        lastNs = Math.max(lastNs, nowNs);
        for (ClockListener step : steps) {
            step.onClock(lastNs);
        }
    }

    @Override
    public void persist(SavedFields fields) {
        lastNs = fields.keep(lastNs);
    }
}
