package io.millrace.engine.internal.entry;

/** A partition and an offset in one entry's value. The layout is part of the journal's format. */
public final class PartitionPositions {
    private static final int OFFSET_BITS = 48;
    private static final int MAX_PARTITION = Short.MAX_VALUE;
    private static final long MAX_OFFSET = (1L << OFFSET_BITS) - 1;

    private PartitionPositions() {}

    public static long of(int partition, long offset) {
        if (partition < 0 || partition > MAX_PARTITION || offset < 0 || offset > MAX_OFFSET) {
            throw new IllegalArgumentException("partition " + partition + " offset " + offset
                    + " can't be journaled: partitions go from 0 to " + MAX_PARTITION + ", and offsets to "
                    + MAX_OFFSET);
        }
        return (long) partition << OFFSET_BITS | offset;
    }

    public static int partition(long position) {
        return (int) (position >>> OFFSET_BITS);
    }

    public static long offset(long position) {
        return position & MAX_OFFSET;
    }
}
