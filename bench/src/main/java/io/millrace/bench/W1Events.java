package io.millrace.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Workload W1: 10,000 long keys, 1,000 events in each millisecond of event time, amounts from 1 to 100. Keep amounts over 10, then
 * count and sum by key in tumbling windows of one second. Every window has these same million events.
 */
final class W1Events {
    static final int KEYS = 10_000;
    static final int PER_WINDOW = 1_000_000;
    static final long WINDOW_NS = 1_000_000_000L;
    static final long MIN_AMOUNT = 10;

    private static final int PER_MS = 1000;
    private static final long NS_PER_MS = 1_000_000;

    final long[] keys;
    final long[] amounts;
    final long[] offsetsNs;

    private final long windowChecksum;

    W1Events() {
        SplittableRandom random = new SplittableRandom(1);
        keys = random.longs(PER_WINDOW, 0, KEYS).toArray();
        amounts = random.longs(PER_WINDOW, 1, 101).toArray();
        offsetsNs =
                LongStream.range(0, PER_WINDOW).map(i -> i / PER_MS * NS_PER_MS).toArray();
        windowChecksum = slowChecksum();
    }

    /** One result's part of the checksum. The parts add up in any order. */
    static long digest(long key, long count, long sum) {
        return (key * 31 + count) * (sum * 17 + 1);
    }

    /** Throws unless this is the checksum of so many windows, so that no contender wins by skipping work. */
    void check(long checksum, long windows) {
        if (checksum != windows * windowChecksum) {
            throw new IllegalStateException(
                    "the checksum of " + windows + " windows is " + checksum + ", not " + windows * windowChecksum);
        }
    }

    private long slowChecksum() {
        Map<Long, long[]> groups = new HashMap<>();
        for (int i = 0; i < PER_WINDOW; i++) {
            if (amounts[i] > MIN_AMOUNT) {
                long[] group = groups.computeIfAbsent(keys[i], key -> new long[2]);
                group[0]++;
                group[1] += amounts[i];
            }
        }
        return groups.entrySet().stream()
                .mapToLong(group -> digest(group.getKey(), group.getValue()[0], group.getValue()[1]))
                .sum();
    }
}
