package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.descriptor.WindowGrid;

/** The sliding window that a key last fired, which is nearly always the next key's too. One thread owns it. */
final class FiringWindow {
    static final long NONE = Long.MAX_VALUE;

    long number = NONE;
    long startNs;

    // The bounds of the window after it.
    long nextStartNs;
    long nextEndNs;

    /** Once it has fired, no pane before this time is needed. */
    long keptFromNs;

    private final WindowGrid grid;
    private final long latenessNs;

    FiringWindow(WindowGrid grid, long latenessNs) {
        this.grid = grid;
        this.latenessNs = latenessNs;
    }

    void moveTo(long window) {
        number = window;
        startNs = grid.startNs(window);
        nextStartNs = grid.startNs(window + 1);
        nextEndNs = grid.endNs(window + 1);
        keptFromNs =
                latenessNs == 0 ? nextStartNs : grid.startNs(Math.min(window + 1, firstKeptAt(grid.endNs(window))));
    }

    /** The first window that can still take a row at this time. */
    long firstKeptAt(long timeNs) {
        return grid.firstEndingAfter(Durations.plus(timeNs, -latenessNs));
    }
}
