package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** An interval join in plain Java: each symbol has a deque of its recent trades and one of its recent quotes. */
final class PlainIntervalJoin extends Laps {
    private static final long WITHIN_NS = JoinPipelines.WITHIN.toNanos();
    private static final long SWEEP_NS = 10 * WITHIN_NS;

    private final Map<String, Recent> bySymbol = new HashMap<>();
    private final Trades trades;
    private final Results results;
    private long nextSweepNs;

    private record Tick(long timeNs, long price) {}

    private static final class Recent {
        final ArrayDeque<Tick> trades = new ArrayDeque<>();
        final ArrayDeque<Tick> quotes = new ArrayDeque<>();

        /** Returns whether nothing is left. */
        boolean dropBefore(long timeNs) {
            while (!trades.isEmpty() && trades.getFirst().timeNs < timeNs) {
                trades.removeFirst();
            }
            while (!quotes.isEmpty() && quotes.getFirst().timeNs < timeNs) {
                quotes.removeFirst();
            }
            return trades.isEmpty() && quotes.isEmpty();
        }
    }

    PlainIntervalJoin(Trades trades, Results results) {
        this.trades = trades;
        this.results = results;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        for (int i = 0; i < trades.rows(); i++) {
            long timeNs = startNs + trades.offsetsNs[i];
            if (trades.isQuote[i]) {
                onQuote(timeNs, trades.symbols[i], trades.prices[i]);
            } else {
                onTrade(timeNs, trades.symbols[i], trades.prices[i]);
            }
        }
    }

    @Override
    public void finish() {}

    private void onQuote(long timeNs, String symbol, long bid) {
        Recent recent = recent(timeNs, symbol);
        for (Tick trade : recent.trades) {
            results.add(Digests.pair(symbol.length(), trade.timeNs, trade.price, bid));
        }
        recent.quotes.addLast(new Tick(timeNs, bid));
    }

    private void onTrade(long timeNs, String symbol, long price) {
        Recent recent = recent(timeNs, symbol);
        for (Tick quote : recent.quotes) {
            results.add(Digests.pair(symbol.length(), timeNs, price, quote.price));
        }
        recent.trades.addLast(new Tick(timeNs, price));
    }

    private Recent recent(long timeNs, String symbol) {
        if (timeNs >= nextSweepNs) {
            bySymbol.values().removeIf(recent -> recent.dropBefore(timeNs - WITHIN_NS));
            nextSweepNs = timeNs + SWEEP_NS;
        }
        Recent recent = bySymbol.computeIfAbsent(symbol, key -> new Recent());
        recent.dropBefore(timeNs - WITHIN_NS);
        return recent;
    }
}
