package io.millrace.operators.internal;

/** An operator that follows the job's clock as well as its stream's time. */
public interface ClockListener {
    /** Takes the clock's time, which never falls. It comes before every row of the job, and on every tick. */
    void onClock(long nowNs);
}
