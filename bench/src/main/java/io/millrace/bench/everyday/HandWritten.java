package io.millrace.bench.everyday;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.guarded.GuardedAsOfJoin;
import io.millrace.bench.guarded.GuardedCandles;
import io.millrace.bench.guarded.GuardedIntervalJoin;
import io.millrace.bench.guarded.GuardedLookBacks;
import io.millrace.bench.guarded.GuardedSessions;
import io.millrace.bench.guarded.GuardedSliding;
import io.millrace.bench.guarded.Moves;
import io.millrace.bench.guarded.OrderWindows;
import io.millrace.bench.guarded.Positions;
import io.millrace.bench.guarded.Step;
import io.millrace.bench.guarded.SymbolJoin;
import io.millrace.bench.guarded.SymbolWindow;
import io.millrace.bench.guarded.Trade;
import io.millrace.bench.workload.Fraud;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** Feeds each kind's hand-written version, which keeps Millrace's guarantees, and adds up the digests of its results. */
final class HandWritten extends Laps {
    /** Of one feed of a join, before the other has its next. */
    private static final int MOST_ROWS_AHEAD = 256;

    private final Trades trades;
    private final LongConsumer sendFromNs;
    private final Runnable finish;

    private HandWritten(Trades trades, LongConsumer sendFromNs, Runnable finish) {
        this.trades = trades;
        this.sendFromNs = sendFromNs;
        this.finish = finish;
    }

    /** Empty for a kind that has no such version. */
    static Optional<Contender> start(Kind kind, Trades trades, Results results) {
        return switch (kind) {
            case CANDLES -> Optional.of(candles(trades, results));
            case LAG -> Optional.of(lag(trades, results));
            case TOTALS -> Optional.of(totals(trades, results));
            case WINDOWS -> Optional.of(windows(trades, results));
            case SLIDING -> Optional.of(sliding(trades, results));
            case SESSIONS -> Optional.of(sessions(trades, results));
            case AS_OF ->
                Optional.of(join(trades, new GuardedAsOfJoin(symbols(trades), MOST_ROWS_AHEAD, pairsInto(results))));
            case INTERVAL ->
                Optional.of(join(
                        trades,
                        new GuardedIntervalJoin(
                                JoinPipelines.WITHIN.toNanos(),
                                symbols(trades),
                                rowsWithinReach(trades),
                                pairsInto(results))));
            case LOOKBACKS -> Optional.of(lookBacks(trades, results));
            case LOOKBACKS_DISTINCT -> Optional.empty();
        };
    }

    @Override
    protected void send(long lap) {
        sendFromNs.accept(trades.startNs(lap));
    }

    @Override
    public void finish() {
        finish.run();
    }

    private static Contender candles(Trades trades, Results results) {
        long sizeNs = Pipelines.CANDLE.toNanos();
        GuardedCandles to = new GuardedCandles(
                sizeNs,
                Pipelines.CANDLE_DISORDER.toNanos(),
                mostKeys(trades, sizeNs, i -> trades.symbols[i]),
                row -> results.add(Digests.candle(
                        Digests.hash(row.symbol.utf8(), row.symbol.byteLength()),
                        row.startNs,
                        Digests.prices(row.open, row.high, row.low, row.close),
                        row.volume,
                        row.vwap)));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).symbol(trades.symbols[i]);
                        to.publish();
                    }
                },
                to::finish);
    }

    private static Contender lag(Trades trades, Results results) {
        Moves to = new Moves(
                mostKeys(trades, Long.MAX_VALUE, i -> trades.symbols[i]),
                row -> results.add(
                        Digests.move(row.symbol.byteLength(), row.move == Step.NO_PRICE ? Digests.NO_MOVE : row.move)));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).symbol(trades.symbols[i]);
                        to.publish();
                    }
                },
                () -> {});
    }

    private static Contender totals(Trades trades, Results results) {
        Positions to = new Positions(
                mostKeys(trades, Long.MAX_VALUE, i -> List.of(trades.accounts[i], trades.symbols[i])),
                row -> results.add(Digests.totals(
                        row.account.byteLength(), row.symbol.byteLength(), row.count, row.volume, row.amount)));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).account(trades.accounts[i]).symbol(trades.symbols[i]);
                        to.publish();
                    }
                },
                () -> {});
    }

    private static Contender windows(Trades trades, Results results) {
        long sizeNs = Pipelines.WINDOW.toNanos();
        OrderWindows to = new OrderWindows(
                sizeNs,
                mostKeys(trades, sizeNs, i -> trades.ids[i]),
                row -> results.add(Digests.window(row.id, row.startNs, row.count, row.amount, row.largest)));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).id(trades.ids[i]);
                        to.publish();
                    }
                },
                to::finish);
    }

    private static Contender sliding(Trades trades, Results results) {
        GuardedSliding to =
                new GuardedSliding(Pipelines.SLIDE.toNanos(), Pipelines.SLIDES, symbols(trades), windowsInto(results));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).symbol(trades.symbols[i]);
                        to.publish();
                    }
                },
                to::finish);
    }

    private static Contender lookBacks(Trades payments, Results results) {
        GuardedLookBacks to = new GuardedLookBacks(
                Fraud.COUNT_SPAN.toNanos(),
                Fraud.SUM_SPAN.toNanos(),
                Fraud.MAX_SPAN.toNanos(),
                payments.mostCards,
                payments.rows() / 2,
                row -> results.add(Digests.lookBacks(row.symbol.byteLength(), row.count, row.sum, row.max)));
        return new Laps() {
            @Override
            protected void send(long lap) {
                long startNs = payments.startNs(lap);
                String[] cards = payments.cards(lap);
                for (int i = 0; i < cards.length; i++) {
                    to.row()
                            .timeNs(startNs + payments.offsetsNs[i])
                            .symbol(cards[i])
                            .account(payments.countries[i])
                            .price(payments.prices[i]);
                    to.publish();
                }
            }

            @Override
            public void finish() {
                to.finish();
            }
        };
    }

    private static Contender sessions(Trades trades, Results results) {
        GuardedSessions to =
                new GuardedSessions(Pipelines.SESSION_GAP.toNanos(), symbols(trades), windowsInto(results));
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).symbol(trades.symbols[i]);
                        to.publish();
                    }
                },
                to::finish);
    }

    private static Contender join(Trades trades, SymbolJoin to) {
        return new HandWritten(
                trades,
                startNs -> {
                    for (int i = 0; i < trades.rows(); i++) {
                        fill(to, trades, startNs, i).symbol(trades.symbols[i]);
                        if (trades.isQuote[i]) {
                            to.publishQuote();
                        } else {
                            to.publishTrade();
                        }
                    }
                },
                to::finish);
    }

    private static Consumer<SymbolWindow> windowsInto(Results results) {
        return row ->
                results.add(Digests.window(row.symbol.byteLength(), row.startNs, row.count, row.volume, row.high()));
    }

    private static Consumer<SymbolJoin.Pair> pairsInto(Results results) {
        return row -> results.add(Digests.pair(row.symbol.byteLength(), row.timeNs, row.price, row.bid));
    }

    private static int symbols(Trades trades) {
        return mostKeys(trades, Long.MAX_VALUE, i -> trades.symbols[i]);
    }

    private static int rowsWithinReach(Trades trades) {
        return MOST_ROWS_AHEAD
                + (int) Arrays.stream(trades.offsetsNs)
                        .filter(offsetNs -> offsetNs <= JoinPipelines.WITHIN.toNanos())
                        .count();
    }

    private static Trade fill(Step to, Trades trades, long startNs, int i) {
        return to.row()
                .timeNs(startNs + trades.offsetsNs[i])
                .price(trades.prices[i])
                .size(trades.sizes[i]);
    }

    /** The most keys that one window of a lap has. */
    private static int mostKeys(Trades trades, long windowNs, IntFunction<Object> keyOfRow) {
        Map<Long, Set<Object>> windows = new HashMap<>();
        for (int i = 0; i < trades.rows(); i++) {
            windows.computeIfAbsent(trades.offsetsNs[i] / windowNs, window -> new HashSet<>())
                    .add(keyOfRow.apply(i));
        }
        return windows.values().stream().mapToInt(Set::size).max().orElseThrow();
    }
}
