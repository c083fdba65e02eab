package io.millrace.operators.internal.logical;

import io.millrace.state.internal.collection.TimerQueue;

/** A timer as {@link StateValues}: its time, its order, and its sequence, which breaks ties among the timers of one queue. */
public final class TimerValues {
    private TimerValues() {}

    public static StateValues read(TimerQueue queue, long handle) {
        return StateValues.NONE
                .with("time", queue.timeNs(handle))
                .with("order", queue.order(handle))
                .with("sequence", queue.sequence(handle));
    }

    /** Returns the new timer's handle. */
    public static long load(TimerQueue queue, StateValues timer, long payload) {
        return queue.restore(timer.number("time"), timer.number("order"), timer.number("sequence"), payload);
    }
}
