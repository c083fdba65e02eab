package io.millrace.operators;

import io.millrace.row.Row;

/**
 * A function with state and timers for each key. Keep all that it remembers in the {@link KeyContext}, since several threads may call one instance at once. Its arguments
 * are valid until the call returns. A call that throws has no effect on state, timers or output, and follows the failure policy.
 */
@FunctionalInterface
public interface KeyedFunction {
    /** Handles a row, however late it is. Its results have the row's time. */
    void onRow(Row row, KeyContext key, RowEmitter out) throws Exception;

    /**
     * Handles a timer from {@link KeyContext#setTimer}. Its results have the timer's time, or the watermark's if that
     * was later when it was set.
     */
    default void onTimer(KeyContext key, RowEmitter out) throws Exception {}

    /**
     * Handles a timer from {@link KeyContext#setClockTimer}. Its results have the later of the watermark and the key's
     * last row's time.
     */
    default void onClockTimer(KeyContext key, RowEmitter out) throws Exception {
        onTimer(key, out);
    }

    /** Whether it uses the clock or its timers. The job then reads the clock for every row. */
    default boolean usesClock() {
        return false;
    }
}
