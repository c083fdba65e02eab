package io.millrace.operators;

import io.millrace.row.Row;

/**
 * One key's state and timers, for one call of a {@link KeyedFunction}, on that thread. Times are epoch nanoseconds. Only Millrace implements this interface.
 *
 * <p>A key has at most one timer of a kind for one time. The end of the input fires every timer, but none that those calls set.
 */
public interface KeyContext {
    /** A row of the input's schema in which only the key fields are set. */
    Row key();

    /** The time of the row or of the timer. */
    long timeNs();

    /** The watermark: {@link Long#MIN_VALUE} at first, and {@link Long#MAX_VALUE} at the end of the input. */
    long watermarkNs();

    /** The job's clock, for a function that {@link KeyedFunction#usesClock}. */
    long clockNs();

    /** This key's instance of a state that the step has declared. */
    <T> T state(State<T> state);

    /** Sets a timer that fires when the watermark reaches this time, or after this call if it has. A timer can set only later ones. */
    void setTimer(long timeNs);

    /** Cancels the timer for this time, if there is one. */
    void cancelTimer(long timeNs);

    /** Sets a timer that fires when the job's clock reaches this time, for a function that {@link KeyedFunction#usesClock}. */
    void setClockTimer(long clockNs);

    /** Cancels the clock timer for this time, if there is one. */
    void cancelClockTimer(long clockNs);
}
