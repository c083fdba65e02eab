package io.millrace.bench.disorder;

import io.millrace.bench.disorder.Burst.Order;
import java.util.Locale;

/** A step, and the way in which its rows are out of order. */
public enum DisorderCase {
    INTERVAL("Interval join, shuffled", Order.SHUFFLED),
    DEDUPLICATE("Deduplication, shuffled", Order.SHUFFLED),
    SESSIONS("Sessions, shuffled", Order.SHUFFLED),
    SLIDING("Sliding windows, shuffled", Order.SHUFFLED),
    AS_OF("As-of join, shuffled", Order.SHUFFLED),
    LOOKBACK_FEEDS("A look-back's sum, of two feeds of which one lags", Order.ONE_FEED_LAGS),
    LOOKBACK_MEDIAN("A look-back's median, with 1% stragglers", Order.STRAGGLERS),
    LOOKBACK_SUM("A look-back's sum, shuffled", Order.SHUFFLED),
    LOOKBACK_DISTINCT("A look-back's distinct count, with 1% stragglers", Order.STRAGGLERS),
    COLLECT("A window's collect, shuffled", Order.SHUFFLED),
    LAG("SQL's lag by time in a job that replies, shuffled", Order.SHUFFLED);

    /** The most CPU time that ten times the rows should take, as a multiple. */
    public static final double TARGET = 15;

    private final String description;
    private final Order order;

    DisorderCase(String description, Order order) {
        this.description = description;
        this.order = order;
    }

    /** Such as {@code as-of}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String description() {
        return description;
    }

    /** The rows are a multiple of 100, and at most 100,000. */
    public Burst burst(int rows, long seed) {
        return Burst.of(order, rows, seed);
    }

    /** What {@link BurstJob#play} must give. */
    public long expected(Burst burst) {
        return switch (this) {
            case INTERVAL -> BurstReferences.intervalJoin(burst);
            case DEDUPLICATE -> BurstReferences.deduplication(burst);
            case SESSIONS -> BurstReferences.sessions(burst);
            case SLIDING -> BurstReferences.slidingWindows(burst);
            case AS_OF -> BurstReferences.asOfJoin(burst);
            case LOOKBACK_FEEDS, LOOKBACK_SUM -> BurstReferences.sum(burst);
            case LOOKBACK_MEDIAN -> BurstReferences.median(burst);
            case LOOKBACK_DISTINCT -> BurstReferences.distinct(burst);
            case COLLECT -> BurstReferences.collect(burst);
            case LAG -> BurstReferences.lag(burst);
        };
    }
}
