package io.millrace.operators.internal.logical;

import io.millrace.state.internal.TimerQueue;

/** A timer as {@link Values}: its time, its order, and its sequence, which breaks ties among the timers of one queue. */
public final class Timers {
    private Timers() {}

    public static Values read(TimerQueue queue, long handle) {
        return Values.NONE
                .with("time", queue.timeNs(handle))
                .with("order", queue.order(handle))
                .with("sequence", queue.sequence(handle));
    }

    /** Returns the new timer's handle. */
    public static long load(TimerQueue queue, Values timer, long payload) {
        return queue.restore(timer.number("time"), timer.number("order"), timer.number("sequence"), payload);
    }
}
