package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.descriptor.WindowGrid;

/** The pane of a sliding window's last row, which is nearly always the next row's too. One thread owns it. */
final class RowPane {
    long startNs;
    long endNs;

    // The first and the last window that hold it. Between two windows, the first is the greater.
    long first;
    long last;

    long firstEndNs;
    long lateFromNs;

    /** Until this time is reached, a row only has to be added to the pane: it is neither late nor bad, and fires nothing again. */
    long plainUntilNs = Operator.NO_TIME;

    private final WindowGrid grid;
    private final long latenessNs;

    RowPane(WindowGrid grid, long latenessNs) {
        this.grid = grid;
        this.latenessNs = latenessNs;
    }

    boolean holds(long timeNs) {
        return timeNs >= startNs && timeNs < endNs;
    }

    boolean isInAWindow() {
        return first <= last;
    }

    void moveTo(long timeNs) {
        first = grid.firstEndingAfter(timeNs);
        last = grid.lastStartingBy(timeNs);
        firstEndNs = grid.endNs(first);
        lateFromNs = Durations.plus(grid.endNs(last), latenessNs);
        startNs = Math.max(grid.startNs(last), grid.endNs(first - 1));
        endNs = Math.min(grid.startNs(last + 1), firstEndNs);
        plainUntilNs = isInAWindow() && grid.reaches(startNs) && grid.reaches(endNs) ? firstEndNs : Operator.NO_TIME;
    }
}
