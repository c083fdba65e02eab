package io.millrace.state.internal.collection;

import org.agrona.collections.LongArrayList;

/** Several bags of {@link RankTrees} taken as one, without merging them. Its store's thread owns it. */
public final class RankUnion {
    private final RankTrees trees;
    private final LongArrayList holders = new LongArrayList();

    // For each bag, the ranks from and before which the sought value may still lie, and those of the last pivot.
    private long[] from = {};
    private long[] to = {};
    private long[] counts = {};

    private long size;

    public RankUnion(RankTrees trees) {
        this.trees = trees;
    }

    public void clear() {
        holders.clear();
        size = 0;
    }

    /** The bag must not change until {@link #clear}. */
    public void add(long holder) {
        holders.addLong(holder);
        size += trees.size(holder);
        if (holders.size() > from.length) {
            from = new long[2 * holders.size()];
            to = new long[from.length];
            counts = new long[from.length];
        }
    }

    public long size() {
        return size;
    }

    /** A node with the value at this rank, counted from 0. Each round takes a pivot from the bag that has most left, and rules out one side of it in all. */
    public long nodeAt(long rank) {
        int bags = holders.size();
        for (int i = 0; i < bags; i++) {
            from[i] = 0;
            to[i] = trees.size(holders.getLong(i));
        }
        for (int round = 0; ; round++) {
            long pivot = pivot(rank, round % 2 == 0);
            if (count(pivot, false) > rank) {
                System.arraycopy(counts, 0, to, 0, bags);
            } else if (count(pivot, true) <= rank) {
                System.arraycopy(counts, 0, from, 0, bags);
            } else {
                return pivot;
            }
        }
    }

    /** Guessing that the bags are alike is quicker, and halving in every other round bounds the search where they aren't. */
    private long pivot(long rank, boolean guesses) {
        int largest = 0;
        long before = 0;
        long left = 0;
        for (int i = 0; i < holders.size(); i++) {
            before += from[i];
            left += to[i] - from[i];
            largest = to[i] - from[i] > to[largest] - from[largest] ? i : largest;
        }
        double share = guesses ? (double) (rank - before) / left : 0.5;
        return trees.nodeAt(holders.getLong(largest), from[largest] + (long) (share * (to[largest] - from[largest])));
    }

    private long count(long pivot, boolean orEqual) {
        long high = trees.high(pivot);
        long low = trees.low(pivot);
        long all = 0;
        for (int i = 0; i < holders.size(); i++) {
            counts[i] = from[i] == to[i] ? from[i] : trees.countBelow(holders.getLong(i), high, low, orEqual);
            all += counts[i];
        }
        return all;
    }
}
