package io.millrace.bench.workload;

import java.util.HashMap;
import java.util.Map;

/** Keep amounts over 10, then count and sum by key in tumbling windows of one second. A lap is one window of a million events. */
public class W1 extends Amounts {
    public static final long MIN_AMOUNT = 10;
    public static final long WINDOW_NS = 1_000_000_000L;
    public static final int KEYS = 10_000;
    public static final int MANY_KEYS = 10_000_000;

    public W1(int keyCount) {
        super(1_000_000, keyCount, 1000);
    }

    @Override
    public long slowChecksum(int laps) {
        long checksum = 0;
        for (int lap = 0; lap < laps; lap++) {
            Map<Long, long[]> groups = new HashMap<>();
            for (int i = 0; i < keys.length; i++) {
                if (amounts[i] > MIN_AMOUNT) {
                    long[] group = groups.computeIfAbsent(keys[i], key -> new long[2]);
                    group[0]++;
                    group[1] += amounts[i];
                }
            }
            checksum += groups.entrySet().stream()
                    .mapToLong(group -> windowDigest(group.getKey(), group.getValue()[0], group.getValue()[1]))
                    .sum();
        }
        return checksum;
    }
}
