package io.millrace.engine.internal.time;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;

/** How far a feed's time has lately moved from one row to the next. It takes rows in runs, so that most cost nothing here. One thread owns it. */
final class MeanGap implements Persistent {
    /** A row's weight falls to about a third over so many more. */
    private static final int RECENT_ROWS = 32;

    private double meanNs;
    private long rows;

    double meanNs() {
        return meanNs;
    }

    /** Takes all rows up to this number, over the new ones of which time has moved so far. */
    void learn(long rowsSoFar, double movedNs) {
        long run = Math.max(1, rowsSoFar - rows);
        double weight = Math.min(1, (double) run / Math.min(Math.max(1, rowsSoFar), RECENT_ROWS));
        meanNs += (movedNs / run - meanNs) * weight;
        rows = rowsSoFar;
    }

    /** Starts again after the row of this number. */
    void forget(long rowsSoFar) {
        meanNs = 0;
        rows = rowsSoFar;
    }

    @Override
    public void persist(SavedFields fields) {
        meanNs = Double.longBitsToDouble(fields.keep(Double.doubleToLongBits(meanNs)));
        rows = fields.keep(rows);
    }
}
