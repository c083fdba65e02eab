package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/** Each trade with every quote of its symbol that is within a span of it. A side's rows lie in a log, where each links to its symbol's previous one. */
public final class GuardedIntervalJoin extends SymbolJoin {
    private static final int SLOT_BYTES = 64;
    private static final int LAST_TRADE = 24;
    private static final int LAST_QUOTE = 32;

    private final Pair result = new Pair();
    private final Consumer<Pair> sink;
    private final Table table;
    private final TickLog tradeLog;
    private final TickLog quoteLog;
    private final long withinNs;

    /** The numbers of one row's matches, newest first. */
    private final long[] matches;

    public GuardedIntervalJoin(long withinNs, int mostKeys, int mostRowsKept, Consumer<Pair> sink) {
        this.withinNs = withinNs;
        this.sink = sink;
        table = new Table(mostKeys, SLOT_BYTES);
        tradeLog = new TickLog(mostRowsKept);
        quoteLog = new TickLog(mostRowsKept);
        matches = new long[2 * mostRowsKept];
    }

    @Override
    void addTrade(Trade trade) {
        if (!trade.has(Trade.SYMBOL)) {
            return;
        }
        long slot = table.find(trade.symbol, trade.symbol.tag(true), SLOT_BYTES);
        long price = priceOf(trade);
        putLong(
                slot + LAST_TRADE,
                tradeLog.add(
                        trade.timeNs,
                        price,
                        getLong(slot + LAST_TRADE),
                        trade.timeNs + withinNs,
                        quotes.watermarkNs()));
        for (int i = match(quoteLog, getLong(slot + LAST_QUOTE), trade.timeNs) - 1; i >= 0; i--) {
            emit(trade, trade.timeNs, price, quoteLog.price(matches[i]));
        }
    }

    @Override
    void addQuote(Trade quote) {
        if (!quote.has(Trade.SYMBOL)) {
            return;
        }
        long slot = table.find(quote.symbol, quote.symbol.tag(true), SLOT_BYTES);
        long bid = priceOf(quote);
        putLong(
                slot + LAST_QUOTE,
                quoteLog.add(
                        quote.timeNs, bid, getLong(slot + LAST_QUOTE), quote.timeNs + withinNs, trades.watermarkNs()));
        for (int i = match(tradeLog, getLong(slot + LAST_TRADE), quote.timeNs) - 1; i >= 0; i--) {
            emit(quote, tradeLog.timeNs(matches[i]), tradeLog.price(matches[i]), bid);
        }
    }

    /** Fills {@link #matches}, and gives their number. */
    private int match(TickLog log, long newest, long timeNs) {
        long gone = log.lastGone();
        int count = 0;
        for (long number = newest;
                number > gone && log.timeNs(number) >= timeNs - withinNs;
                number = log.link(number)) {
            if (log.timeNs(number) <= timeNs + withinNs) {
                matches[count++] = number;
            }
        }
        return count;
    }

    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector barrier.
    private void emit(Trade keyed, long timeNs, long price, long bid) {
        if (result.symbol != keyed.symbol) {
            result.symbol = keyed.symbol;
        }
        result.timeNs = timeNs;
        result.price = price;
        result.bid = bid;
        results++;
        sink.accept(result);
    }
}
