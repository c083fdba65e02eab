package io.millrace.connectors.postgres.internal.capture;

/**
 * Picks out the changes that a slot sends again, and checks that they end as the journal's did. They don't where the server has been restored from
 * a backup, and has gone another way since. One thread owns it, and any may ask whether it is done.
 */
final class WalRepeats {

    private static final int NO_HASH = -1;

    private final WalMark mark;
    private final int lastHash;
    private long leftAfterMark;
    private int seenHash;
    private boolean isPastMark;
    private boolean hasDiverged;
    private volatile boolean isDone;

    /** A slot that has been confirmed past the last commit before the mark is proof of that commit. */
    WalRepeats(CaptureProgress progress, long confirmedLsn) {
        this.mark = progress.mark();
        this.lastHash = progress.hash();
        this.leftAfterMark = progress.changesSinceMark();
        this.seenHash = confirmedLsn < mark.commitLsn() ? NO_HASH : mark.hash();
    }

    /** Whether the journal has this change, which is the next. */
    boolean has(int transactionHash) {
        if (isDone) {
            return false;
        }
        if (!isPastMark) {
            seenHash = transactionHash;
        } else if (--leftAfterMark == 0) {
            hasDiverged |= transactionHash != lastHash;
            isDone = !hasDiverged;
        }
        return true;
    }

    /** All that committed before the first LSN has come. The second is where the WAL ended as the stream began, past all that the journal can have. */
    void onReached(long lsn, long endLsn) {
        if (!isPastMark && lsn >= mark.lsn()) {
            isPastMark = true;
            hasDiverged = seenHash != mark.hash();
            isDone = !hasDiverged && leftAfterMark == 0;
        }
        hasDiverged |= !isDone && lsn >= endLsn;
    }

    boolean hasDiverged() {
        return hasDiverged;
    }

    boolean isDone() {
        return isDone;
    }
}
