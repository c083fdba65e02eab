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
    WINDOWS(0.8);

    private final double target;

    Kind(double target) {
        this.target = target;
    }

    /** The most time that Millrace should take, as a multiple of plain Java's. */
    public double target() {
        return target;
    }
}
