package io.millrace.bench.workload;

import java.util.HashMap;
import java.util.Map;

/** A running count and sum for each of 10,000 keys, with one result for every event. Time plays no part. */
public final class W2 extends Amounts {
    public W2() {
        super(50_000, W1.KEYS, 1000);
    }

    @Override
    public long slowChecksum(int laps) {
        Map<Long, long[]> totals = new HashMap<>();
        long checksum = 0;
        for (int lap = 0; lap < laps; lap++) {
            for (int i = 0; i < keys.length; i++) {
                long[] total = totals.computeIfAbsent(keys[i], key -> new long[2]);
                total[0]++;
                total[1] += amounts[i];
                checksum += digest(keys[i], total[0], total[1]);
            }
        }
        return checksum;
    }
}
