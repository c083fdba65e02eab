package io.millrace.bench.workload;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Events of a time, a long key and an amount from 1 to 100. The workloads that extend it differ in what they compute. */
public abstract class Amounts implements Workload {
    public static final long NS_PER_MS = 1_000_000;

    public final long[] keys;
    public final long[] amounts;

    /** From the start of the lap, in whole milliseconds, and never falling. */
    public final long[] offsetsNs;

    /** Lap n, counted from 0, starts at n times this after 1970. */
    public final long lapNs;

    Amounts(int events, long keyCount, int eventsPerMs) {
        SplittableRandom random = new SplittableRandom(1);
        keys = random.longs(events, 0, keyCount).toArray();
        amounts = random.longs(events, 1, 101).toArray();
        offsetsNs = LongStream.range(0, events)
                .map(i -> i / eventsPerMs * NS_PER_MS)
                .toArray();
        lapNs = events / eventsPerMs * NS_PER_MS;
    }

    /** The digest of a key's count and sum in a window. It is not linear, so rows that are grouped wrongly add up to another. */
    public static long windowDigest(long key, long count, long sum) {
        return digest(key, count, sum * (count + 1));
    }

    /** The digest of a key's running count and sum. */
    public static long digest(long key, long count, long sum) {
        return (key * 31 + 7) * (count * 1009 + sum);
    }

    @Override
    public final int eventsPerLap() {
        return keys.length;
    }
}
