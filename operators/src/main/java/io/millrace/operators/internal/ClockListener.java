package io.millrace.operators.internal;

/** An operator that follows the job's clock as well as its stream's time. */
public interface ClockListener {
    /**
     * Receives the clock's time, which never goes back. It is called before every row of the job, and on every tick.
     */
    void onClock(long nowNs);
}
