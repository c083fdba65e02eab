package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/**
 * Each trade with the latest quote of its symbol, once the quotes have passed its time. A slot has its symbol's newest quote, and links to those
 * that it replaced, for trades that lag.
 */
public final class GuardedAsOfJoin extends SymbolJoin {
    private static final int SLOT_BYTES = 64;
    private static final int TIME = 24;
    private static final int BID = 32;

    /** The number of the quote that it replaced; 0 before the symbol's first quote. */
    private static final int REPLACED = 40;

    private final Pair result = new Pair();
    private final Consumer<Pair> sink;
    private final Table table;
    private final TickLog replaced;

    /** Each links to its symbol's slot, and is needed while no more have been answered than came before it. */
    private final TickLog waiting;

    private long answered;
    private long firstWaitingNs = Long.MAX_VALUE;

    public GuardedAsOfJoin(int mostKeys, int mostRowsAhead, Consumer<Pair> sink) {
        this.sink = sink;
        table = new Table(mostKeys, SLOT_BYTES);
        replaced = new TickLog(mostRowsAhead);
        waiting = new TickLog(mostRowsAhead);
    }

    @Override
    public void finish() {
        super.finish();
        while (answered < waiting.last()) {
            answerFirst();
        }
    }

    @Override
    void addTrade(Trade trade) {
        if (trade.has(Trade.SYMBOL)) {
            long slot = table.find(trade.symbol, trade.symbol.tag(true), SLOT_BYTES);
            firstWaitingNs = Math.min(firstWaitingNs, trade.timeNs);
            waiting.add(trade.timeNs, priceOf(trade), slot, waiting.last(), answered);
            answerBefore(quotes.watermarkNs());
        }
    }

    @Override
    void addQuote(Trade quote) {
        answerBefore(quote.timeNs);
        if (quote.has(Trade.SYMBOL)) {
            long slot = table.find(quote.symbol, quote.symbol.tag(true), SLOT_BYTES);
            long neededFromNs = Math.min(trades.watermarkNs(), firstWaitingNs);
            putLong(
                    slot + REPLACED,
                    replaced.add(
                            getLong(slot + TIME),
                            getLong(slot + BID),
                            getLong(slot + REPLACED),
                            quote.timeNs - 1,
                            neededFromNs));
            putLong(slot + TIME, quote.timeNs);
            putLong(slot + BID, priceOf(quote));
        }
    }

    private void answerBefore(long timeNs) {
        while (firstWaitingNs < timeNs) {
            answerFirst();
        }
    }

    private void answerFirst() {
        long timeNs = firstWaitingNs;
        long trade = ++answered;
        firstWaitingNs = trade == waiting.last() ? Long.MAX_VALUE : waiting.timeNs(trade + 1);
        long slot = waiting.link(trade);
        long quoteNs = getLong(slot + TIME);
        long bid = getLong(slot + BID);
        long earlier = getLong(slot + REPLACED);
        while (earlier != 0 && quoteNs > timeNs) {
            quoteNs = replaced.timeNs(earlier);
            bid = replaced.price(earlier);
            earlier = replaced.link(earlier);
        }
        if (earlier != 0) {
            result.symbol.load(slot + Table.KEY, (int) (getLong(slot) & Table.TEXT_TAG) >> Table.TAG_SHIFT);
            result.timeNs = timeNs;
            result.price = waiting.price(trade);
            result.bid = bid;
            results++;
            sink.accept(result);
        }
    }
}
