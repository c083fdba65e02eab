package io.millrace.bench.everyday;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.HashMap;
import java.util.Map;

/** Each kind as a competent user would write it with a {@link HashMap}. It trusts its rows to be in order, with no NULL and no overflow. */
final class PlainJava {
    private PlainJava() {}

    static Contender start(Kind kind, Trades trades, Results results) {
        return switch (kind) {
            case CANDLES -> new Candles(trades, results);
            case LAG -> new Lag(trades, results);
            case TOTALS -> new Totals(trades, results);
            case WINDOWS -> new Windows(trades, results);
            case SLIDING -> new PlainSliding(trades, results);
            case LOOKBACKS -> new PlainLookBacks(trades, results, false);
            case LOOKBACKS_DISTINCT -> new PlainLookBacks(trades, results, true);
            case SESSIONS -> new PlainSessions(trades, results);
            case AS_OF -> new PlainAsOfJoin(trades, results);
            case INTERVAL -> new PlainIntervalJoin(trades, results);
        };
    }

    private static final class Candles extends Laps {
        private static final long WINDOW_NS = Pipelines.CANDLE.toNanos();
        private static final int OPEN = 0;
        private static final int HIGH = 1;
        private static final int LOW = 2;
        private static final int CLOSE = 3;
        private static final int VOLUME = 4;
        private static final int NOTIONAL = 5;

        private final Map<String, long[]> candles = new HashMap<>();
        private final Trades trades;
        private final Results results;
        private long windowStartNs;

        Candles(Trades trades, Results results) {
            this.trades = trades;
            this.results = results;
        }

        @Override
        protected void send(long lap) {
            long startNs = trades.startNs(lap);
            for (int i = 0; i < trades.rows(); i++) {
                onTrade(startNs + trades.offsetsNs[i], trades.symbols[i], trades.prices[i], trades.sizes[i]);
            }
        }

        @Override
        public void finish() {
            candles.forEach((symbol, candle) -> results.add(Digests.candle(
                    symbol.hashCode(),
                    windowStartNs,
                    Digests.prices(candle[OPEN], candle[HIGH], candle[LOW], candle[CLOSE]),
                    candle[VOLUME],
                    (double) candle[NOTIONAL] / (candle[VOLUME] * Trades.UNSCALED_ONE))));
            candles.clear();
        }

        private void onTrade(long timeNs, String symbol, long price, long size) {
            if (timeNs >= windowStartNs + WINDOW_NS) {
                finish();
                windowStartNs = timeNs - timeNs % WINDOW_NS;
            }
            if (size <= 0) {
                return;
            }
            long[] candle = candles.get(symbol);
            if (candle == null) {
                candle = new long[] {price, price, price, price, 0, 0};
                candles.put(symbol, candle);
            }
            candle[HIGH] = Math.max(candle[HIGH], price);
            candle[LOW] = Math.min(candle[LOW], price);
            candle[CLOSE] = price;
            candle[VOLUME] += size;
            candle[NOTIONAL] += price * size;
        }
    }

    private static final class Lag extends Laps {
        private final Map<String, long[]> lastPrices = new HashMap<>();
        private final Trades trades;
        private final Results results;

        Lag(Trades trades, Results results) {
            this.trades = trades;
            this.results = results;
        }

        @Override
        protected void send(long lap) {
            for (int i = 0; i < trades.rows(); i++) {
                onTrade(trades.symbols[i], trades.prices[i]);
            }
        }

        @Override
        public void finish() {}

        private void onTrade(String symbol, long price) {
            long[] last = lastPrices.get(symbol);
            if (last == null) {
                lastPrices.put(symbol, new long[] {price});
                results.add(Digests.move(symbol.length(), Digests.NO_MOVE));
            } else {
                results.add(Digests.move(symbol.length(), price - last[0]));
                last[0] = price;
            }
        }
    }

    private static final class Totals extends Laps {
        private static final int COUNT = 0;
        private static final int VOLUME = 1;
        private static final int AMOUNT = 2;

        private final Map<Position, long[]> positions = new HashMap<>();
        private final Trades trades;
        private final Results results;

        private record Position(String account, String symbol) {}

        Totals(Trades trades, Results results) {
            this.trades = trades;
            this.results = results;
        }

        @Override
        protected void send(long lap) {
            for (int i = 0; i < trades.rows(); i++) {
                onTrade(trades.accounts[i], trades.symbols[i], trades.prices[i], trades.sizes[i]);
            }
        }

        @Override
        public void finish() {}

        private void onTrade(String account, String symbol, long price, long size) {
            long[] totals = positions.computeIfAbsent(new Position(account, symbol), key -> new long[3]);
            totals[COUNT]++;
            totals[VOLUME] += size;
            totals[AMOUNT] += price;
            results.add(
                    Digests.totals(account.length(), symbol.length(), totals[COUNT], totals[VOLUME], totals[AMOUNT]));
        }
    }

    private static final class Windows extends Laps {
        private static final long WINDOW_NS = Pipelines.WINDOW.toNanos();
        private static final int COUNT = 0;
        private static final int AMOUNT = 1;
        private static final int LARGEST = 2;

        private final Map<Long, long[]> groups = new HashMap<>();
        private final Trades trades;
        private final Results results;
        private long windowStartNs;

        Windows(Trades trades, Results results) {
            this.trades = trades;
            this.results = results;
        }

        @Override
        protected void send(long lap) {
            long startNs = trades.startNs(lap);
            for (int i = 0; i < trades.rows(); i++) {
                onTrade(startNs + trades.offsetsNs[i], trades.ids[i], trades.prices[i], trades.sizes[i]);
            }
        }

        @Override
        public void finish() {
            groups.forEach((id, group) ->
                    results.add(Digests.window(id, windowStartNs, group[COUNT], group[AMOUNT], group[LARGEST])));
            groups.clear();
        }

        private void onTrade(long timeNs, long id, long price, long size) {
            if (timeNs >= windowStartNs + WINDOW_NS) {
                finish();
                windowStartNs = timeNs - timeNs % WINDOW_NS;
            }
            long[] group = groups.computeIfAbsent(id, key -> new long[3]);
            group[COUNT]++;
            group[AMOUNT] += price;
            group[LARGEST] = Math.max(group[LARGEST], size);
        }
    }
}
