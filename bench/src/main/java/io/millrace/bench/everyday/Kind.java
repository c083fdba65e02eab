package io.millrace.bench.everyday;

/** What an everyday pipeline works out. */
public enum Kind {
    /** The README's one-minute candles, by symbol. */
    CANDLES(2.0),
    /** Each price less the one before it, by symbol. */
    LAG(1.5),
    /** A running count and two sums, by account and symbol. */
    TOTALS(1.25),
    /** A count, a sum and a maximum in windows of ten seconds, by a BIGINT. */
    WINDOWS(0.8),
    /** A count, a sum and a maximum by symbol, in windows of six slides. */
    SLIDING(1.5),
    /** Each payment with its card's count in five minutes, sum in an hour and maximum in a day. */
    LOOKBACKS(0.8),
    /** The same with a day's distinct countries in place of the maximum. */
    LOOKBACKS_DISTINCT(0.8),
    /** A count, a sum and a maximum for each burst of a symbol's trades. */
    SESSIONS(1.5),
    /** Each trade with the latest quote of its symbol. */
    AS_OF(1.5),
    /** Each trade with every quote of its symbol within a second of it. */
    INTERVAL(1.5);

    private final double target;

    Kind(double target) {
        this.target = target;
    }

    /** The most time that Millrace should take, as a multiple of plain Java's. */
    public double target() {
        return target;
    }

    /** How many laps it takes until as much state expires as is added, beyond the first. */
    public int lapsToFill() {
        return isOverPayments() ? Trades.PAYMENT_LAPS_A_DAY : 0;
    }

    boolean isOverPayments() {
        return this == LOOKBACKS || this == LOOKBACKS_DISTINCT;
    }

    boolean isJoin() {
        return this == AS_OF || this == INTERVAL;
    }
}
