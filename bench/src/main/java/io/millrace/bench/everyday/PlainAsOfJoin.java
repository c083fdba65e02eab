package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.HashMap;
import java.util.Map;

/** An as-of join in plain Java: each symbol's latest bid. It trusts both feeds to come in one order of time, so no trade waits. */
final class PlainAsOfJoin extends Laps {
    private final Map<String, long[]> bids = new HashMap<>();
    private final Trades trades;
    private final Results results;

    PlainAsOfJoin(Trades trades, Results results) {
        this.trades = trades;
        this.results = results;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        for (int i = 0; i < trades.rows(); i++) {
            if (trades.isQuote[i]) {
                onQuote(trades.symbols[i], trades.prices[i]);
            } else {
                onTrade(startNs + trades.offsetsNs[i], trades.symbols[i], trades.prices[i]);
            }
        }
    }

    @Override
    public void finish() {}

    private void onQuote(String symbol, long bid) {
        bids.computeIfAbsent(symbol, key -> new long[1])[0] = bid;
    }

    private void onTrade(long timeNs, String symbol, long price) {
        long[] bid = bids.get(symbol);
        if (bid != null) {
            results.add(Digests.pair(symbol.length(), timeNs, price, bid[0]));
        }
    }
}
