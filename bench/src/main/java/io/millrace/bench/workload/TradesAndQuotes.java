package io.millrace.bench.workload;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Each trade with the latest quote of its symbol, by an as-of join. One event in five is a trade, of 1,000 symbols, and each has a time of its own. */
public final class TradesAndQuotes implements Workload {
    private static final int EVENTS = 1_000_000;
    public static final long STEP_NS = 1000;
    public static final long LAP_NS = EVENTS * STEP_NS;

    public final boolean[] isTrade = new boolean[EVENTS];
    public final long[] symbols = new long[EVENTS];

    /** A trade's price, or a quote's bid. */
    public final long[] prices = new long[EVENTS];

    public TradesAndQuotes() {
        SplittableRandom random = new SplittableRandom(3);
        for (int i = 0; i < EVENTS; i++) {
            isTrade[i] = random.nextInt(5) == 0;
            symbols[i] = random.nextInt(1000);
            prices[i] = random.nextLong(10_000, 20_000);
        }
    }

    public static long digest(long symbol, long price, long bid) {
        return (symbol * 31 + price) * bid;
    }

    @Override
    public int eventsPerLap() {
        return EVENTS;
    }

    @Override
    public long slowChecksum(int laps) {
        Map<Long, Long> bids = new HashMap<>();
        long checksum = 0;
        for (int lap = 0; lap < laps; lap++) {
            for (int i = 0; i < EVENTS; i++) {
                if (!isTrade[i]) {
                    bids.put(symbols[i], prices[i]);
                } else if (bids.containsKey(symbols[i])) {
                    checksum += digest(symbols[i], prices[i], bids.get(symbols[i]));
                }
            }
        }
        return checksum;
    }
}
