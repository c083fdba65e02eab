package io.millrace.bench.everyday;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.guarded.GuardedCandles;
import io.millrace.bench.guarded.Moves;
import io.millrace.bench.guarded.OrderWindows;
import io.millrace.bench.guarded.Positions;
import io.millrace.bench.guarded.Step;
import io.millrace.bench.guarded.Trade;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** Feeds each kind's hand-written version, which keeps Millrace's guarantees, and adds up the digests of its results. */
final class HandWritten extends Laps {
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
            case SLIDING, LOOKBACKS, LOOKBACKS_DISTINCT, SESSIONS, AS_OF, INTERVAL -> Optional.empty();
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
