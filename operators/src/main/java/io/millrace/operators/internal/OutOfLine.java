package io.millrace.operators.internal;

import io.millrace.row.internal.FlatRow;

/**
 * Makes a call that the JIT won't inline. Left to itself it inlines a rare path into the common one, and then finds that too large to
 * inline into its caller.
 */
public final class OutOfLine {
    /** HotSpot inlines a method into itself once, and then makes a plain call. */
    private static final int RECURSIONS = 2;

    /** A rare path. */
    @FunctionalInterface
    public interface Step {
        void take(FlatRow row, long timeNs);
    }

    private OutOfLine() {}

    public static void call(Step step, FlatRow row, long timeNs) {
        call(step, row, timeNs, RECURSIONS);
    }

    private static void call(Step step, FlatRow row, long timeNs, int recursions) {
        if (recursions > 0) {
            call(step, row, timeNs, recursions - 1);
        } else {
            step.take(row, timeNs);
        }
    }
}
