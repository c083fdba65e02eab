package io.millrace.engine.internal.time;

import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.concurrent.TimeUnit;

/**
 * Finds that a new feed has trusted a clock that is a few minutes fast, as it does before it knows its gaps: most rows since are late by
 * about that much. Left so, they would be late for good. Its watermark's thread owns it.
 */
final class LateMajority implements Persistent {

    /** Only so many of a feed's first rows vote. */
    static final int VOTING_ROWS = 200;

    // A learnt bound covers less than the first, and a larger skew than the second was a jump from the start.
    private static final long LEAST_BEHIND_NS = TimeUnit.MINUTES.toNanos(1);
    private static final long MOST_BEHIND_NS = TimeUnit.MINUTES.toNanos(6);

    private long firstRow;
    private long votes;
    private boolean hasWon;

    boolean hasWon() {
        return hasWon;
    }

    /** Takes a late row's number and its distance from the trusted time, and says whether it is the one that decides. */
    boolean vote(long row, long behindNs) {
        if (hasWon || behindNs <= LEAST_BEHIND_NS || behindNs > MOST_BEHIND_NS) {
            return false;
        }
        firstRow = votes++ == 0 ? row : firstRow;
        hasWon = votes >= PendingJumps.MAX_ROWS && 2 * votes >= row - firstRow + 1;
        return hasWon;
    }

    @Override
    public void persist(SavedFields fields) {
        firstRow = fields.keep(firstRow);
        votes = fields.keep(votes);
        hasWon = fields.keep(hasWon);
    }
}
