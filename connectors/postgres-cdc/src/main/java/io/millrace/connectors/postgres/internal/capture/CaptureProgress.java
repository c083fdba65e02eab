package io.millrace.connectors.postgres.internal.capture;

import io.millrace.engine.PartitionedSource;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;

/** How far a capture has got, and how much of that is safe in the journal. The source's thread owns it, but for the synchronized methods. */
final class CaptureProgress {

    /** A table is one partition. */
    static final int PARTITION = 0;

    final PartitionedSource.Reports reports;

    private final Queue<WalMark> unconfirmed = new ArrayDeque<>();
    private WalMark mark;
    private long safeLsn;
    private long safeOffset;

    private int count;
    private int hash;

    CaptureProgress(Map<Integer, Long> journaled, PartitionedSource.Reports reports) {
        long nextOffset = journaled.getOrDefault(PARTITION, 1L);
        this.reports = reports;
        this.mark = reports.journaledEpoch(PARTITION).map(WalMark::of).orElse(WalMark.NONE);
        this.count = WalMark.countBefore(nextOffset);
        this.hash = WalMark.hashBefore(nextOffset);
        unconfirmed.add(mark);
    }

    synchronized WalMark mark() {
        return mark;
    }

    /** The changes that have been given since the mark. */
    long changesSinceMark() {
        WalMark last = mark();
        return last.digest() == WalMark.IN_SNAPSHOT ? 0 : Integer.toUnsignedLong(count - last.count());
    }

    /** That of the last record's transaction. */
    int hash() {
        return hash;
    }

    long nextOffset() {
        return WalMark.offsetOf(count, hash) + 1;
    }

    void onRecord(int transactionHash) {
        count++;
        hash = transactionHash;
    }

    void markAt(long lsn, long commitLsn, int digest) {
        WalMark next = new WalMark(lsn, commitLsn, digest, ++count, hash);
        synchronized (this) {
            mark = next;
            unconfirmed.add(next);
        }
        reports.entered(PARTITION, next.toEpoch());
    }

    /** Forgets all LSNs, which may be those of another history. */
    void startOver() {
        synchronized (this) {
            unconfirmed.clear();
            safeLsn = 0;
        }
        hash = 0;
        markAt(0, 0, WalMark.IN_SNAPSHOT);
    }

    /** All before this offset is on the journal's disk. */
    synchronized void onCommit(long nextOffset) {
        safeOffset = nextOffset;
        while (!unconfirmed.isEmpty()
                && WalMark.countBefore(nextOffset) - unconfirmed.element().count() >= 0) {
            safeLsn = unconfirmed.remove().lsn();
        }
    }

    /** What the server may forget. */
    synchronized long safeLsn() {
        return safeLsn;
    }

    synchronized boolean isSafe(long nextOffset) {
        return safeOffset == nextOffset;
    }
}
