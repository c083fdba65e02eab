package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.PartitionedSource;

/**
 * A place between two transactions, which the journal holds as an epoch. The stream from an LSN on is always the same, so a mark and the count of
 * records since say exactly where a job stands, even within a transaction. Immutable.
 *
 * <p>An offset is a record's count, in 32 bits that may wrap, and then 16 bits of a hash of its transaction. By that a restart can tell whether a
 * server's history is still the one that was read. Journals store both layouts.
 *
 * @param lsn all that committed before it has been given; 0 until a whole snapshot has
 * @param commitLsn the end of the last transaction that gave a record, or 0 if that is over 2 GB back
 * @param digest that of the layout in which the rows were given, {@link #IN_SNAPSHOT} or {@link #OUTDATED}
 * @param count a mark counts as a record, so that it moves the offset
 * @param hash of the last transaction that gave a record
 */
record WalMark(long lsn, long commitLsn, int digest, int count, int hash) {

    /** The records after the mark are a snapshot's. */
    static final int IN_SNAPSHOT = 0;

    /** The records after the mark are changes, and a snapshot is yet to come. */
    static final int OUTDATED = 1;

    static final WalMark NONE = new WalMark(0, 0, IN_SNAPSHOT, 0, 0);

    private static final int HASH_BITS = 16;

    /** No hash is all ones, so the offset after a record still has its count. */
    private static final int HASHES = (1 << HASH_BITS) - 1;

    static WalMark of(PartitionedSource.Epoch epoch) {
        int quietBytes = (int) epoch.number();
        return new WalMark(
                epoch.checksum(),
                quietBytes == Integer.MAX_VALUE ? 0 : epoch.checksum() - quietBytes,
                (int) (epoch.number() >> Integer.SIZE),
                countBefore(epoch.offset()),
                hashBefore(epoch.offset()));
    }

    PartitionedSource.Epoch toEpoch() {
        return new PartitionedSource.Epoch(
                (long) digest << Integer.SIZE | Math.min(lsn - commitLsn, Integer.MAX_VALUE),
                offsetOf(count, hash) + 1,
                lsn);
    }

    static int digestOf(TableLayout layout) {
        return layout.digest() | 2;
    }

    static int hashOf(long commitLsn, long commitTimeUs) {
        return Math.floorMod(commitLsn * 31 + commitTimeUs, HASHES);
    }

    static long offsetOf(int count, int hash) {
        return Integer.toUnsignedLong(count) << HASH_BITS | hash;
    }

    static int countBefore(long nextOffset) {
        return (int) ((nextOffset - 1) >> HASH_BITS);
    }

    static int hashBefore(long nextOffset) {
        return (int) (nextOffset - 1) & HASHES;
    }
}
