package io.millrace.bench.contest;

/** Adds up the digests of a run's results. One thread at a time adds; another may read the sum once the contender has finished. */
public class Results {
    private static final int MIDDLE = 16;

    /** Padded, so that a sink's writes share no cache line with a producer's reads. */
    private final long[] checksum = new long[2 * MIDDLE];

    /** A sink calls it once for each result, as soon as it has that. */
    public void add(long digest) {
        checksum[MIDDLE] += digest;
    }

    public final long checksum() {
        return checksum[MIDDLE];
    }
}
