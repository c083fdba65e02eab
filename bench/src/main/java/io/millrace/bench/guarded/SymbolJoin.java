package io.millrace.bench.guarded;

/** A join of trades to quotes by symbol. Each has a watermark of its own, so either may run ahead. A NULL symbol matches nothing. */
public abstract class SymbolJoin extends Step {
    final OrderedInput trades = new OrderedInput(this, this::addTrade);
    final OrderedInput quotes = new OrderedInput(this, this::addQuote);

    /** Valid until the sink returns. A NULL price or bid is {@link #NO_PRICE}. */
    public static final class Pair {
        public GuardedText symbol = new GuardedText();
        public long timeNs;
        public long price;
        public long bid;
    }

    public final void publishTrade() {
        if (trades.admits()) {
            addTrade(row);
        }
    }

    /** The row's price is the bid. */
    public final void publishQuote() {
        if (quotes.admits()) {
            addQuote(row);
        }
    }

    /** Ends both inputs. */
    public void finish() {
        quotes.end();
        trades.end();
    }

    abstract void addTrade(Trade trade);

    abstract void addQuote(Trade quote);

    static long priceOf(Trade row) {
        return row.has(Trade.PRICE) ? row.price : NO_PRICE;
    }
}
