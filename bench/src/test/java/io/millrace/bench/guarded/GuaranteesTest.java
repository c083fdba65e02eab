package io.millrace.bench.guarded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.internal.Int128;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The benchmarks' rows are all well behaved, so their checksums can't show that these guarantees are kept. */
class GuaranteesTest {
    private static final long MAX_PRICE = 999_999_999_999_999_999L;
    private static final long DAY_NS = TimeUnit.DAYS.toNanos(1);

    private final List<String> seen = new ArrayList<>();

    @Test
    void textOfAnyLengthIsAKeyOfItsOwnAndComesBackInOrder() {
        List<String> keys = IntStream.range(0, 70)
                .boxed()
                .flatMap(n -> Stream.of("", "\0", "é", "€", "😀")
                        .flatMap(odd -> Stream.of("x".repeat(n) + odd, odd + "x".repeat(n))))
                .distinct()
                .toList();
        GuardedCandles candles =
                new GuardedCandles(100, 0, keys.size(), row -> seen.add(text(row.symbol) + row.volume));
        for (String key : Stream.concat(keys.stream(), keys.stream()).toList()) {
            candles.row().timeNs(1).symbol(key).price(1).size(1);
            candles.publish();
        }
        candles.finish();
        assertThat(seen).isEqualTo(keys.stream().map(key -> key + 2).toList());
    }

    @Test
    void candlesGoByEventTimeAndOneWildTimeMakesNoRowLate() {
        GuardedCandles candles = new GuardedCandles(
                100, 10, 1, row -> seen.add(spell(row.startNs, row.open, row.high, row.low, row.close, row.volume)));
        long[][] timesAndPrices = {{50, 5}, {20, 2}, {DAY_NS, 1}, {105, 7}, {90, 4}, {60, 9}, {110, 8}, {99, 3}};
        for (long[] trade : timesAndPrices) {
            candles.row().timeNs(trade[0]).symbol("A").price(trade[1]).size(1);
            candles.publish();
        }
        assertThat(seen).containsExactly("0 2 9 2 4 4");
        candles.finish();
        assertThat(seen).containsExactly("0 2 9 2 4 4", "100 7 8 7 8 2", DAY_NS + " 1 1 1 1 1");
        assertThat(spell(candles.sequence, candles.badRows, candles.lateRows, candles.results))
                .isEqualTo("8 0 1 3");
    }

    @Test
    void aNotionalOutgrowsALongAndAnOverflowingVolumeLeavesNoTrace() {
        GuardedCandles candles = new GuardedCandles(100, 0, 1, row -> seen.add(spell(row.close, row.volume, row.vwap)));
        for (long size : new long[] {1, (1L << 40) - 1, Long.MAX_VALUE}) {
            candles.row().timeNs(1).price(10_000L << 30).size(size);
            candles.publish();
        }
        candles.row().timeNs(2).size(1L << 40);
        candles.publish();
        candles.finish();
        assertThat(seen).containsExactly(spell(Step.NO_PRICE, 1L << 41, 0x1p29));
        assertThat(candles.badRows).isEqualTo(1);
    }

    @Test
    void totalsAreExactAndBadRowsAreLeftOut() {
        Positions totals = new Positions(
                2, row -> seen.add(spell(row.count, row.volume, Int128.toBigDecimal(row.amountHigh, row.amount, 0))));
        for (int i = 0; i < 20; i++) {
            totals.row().account("").symbol("A").price(-MAX_PRICE).size(1);
            totals.publish();
        }
        totals.row().account("").symbol("A").size(Long.MAX_VALUE);
        totals.publish();
        totals.row().account("").symbol("A").price(MAX_PRICE + 1);
        totals.publish();
        totals.row().account("\uD800");
        totals.publish();
        totals.row().account("").symbol("A");
        totals.publish();
        totals.row().symbol("A").price(3).size(2);
        totals.publish();
        BigDecimal sum = BigDecimal.valueOf(MAX_PRICE).multiply(BigDecimal.valueOf(-20));
        assertThat(seen).hasSize(22).endsWith(spell(20, 20, sum), spell(21, 20, sum), "1 2 3");
        assertThat(totals.badRows).isEqualTo(3);
    }

    @Test
    void aNullIdIsNotZeroAndARowGoesAheadOfTheWatermarkThatItRaises() {
        OrderWindows windows = new OrderWindows(
                100, 2, row -> seen.add(spell(row.startNs, row.hasId, row.count, row.hasAmount, row.largest)));
        windows.row().timeNs(150).id(0).price(1).size(-5);
        windows.publish();
        windows.row().timeNs(50).id(0).price(1).size(Long.MAX_VALUE);
        windows.publish();
        windows.row().timeNs(160).size(7);
        windows.publish();
        windows.row().timeNs(170).id(0).size(-9);
        windows.publish();
        windows.finish();
        assertThat(seen)
                .containsExactly("0 true 1 true " + Long.MAX_VALUE, "100 true 2 true -5", "100 false 1 false 7");
    }

    @Test
    void w1RefusesARowThatWouldOverflow() {
        W1Windows windows = new W1Windows(1, row -> seen.add(spell(row.key, row.count, row.sum)));
        for (long amount : new long[] {11, Long.MAX_VALUE, 10, 12}) {
            windows.row().timeNs(1).id(7).size(amount);
            windows.publish();
        }
        windows.finish();
        assertThat(seen).containsExactly("7 2 23");
    }

    @Test
    void aSnapshotKeepsWhatLaterRowsOverwrite() {
        Moves moves = new Moves(1, row -> seen.add(spell(row.move)));
        moves.row().timeNs(1).symbol("A").price(5);
        moves.publish();
        Pages pages = moves.table.pages;
        long lastPrice = moves.table.slotAt(0) + 3 * Long.BYTES;
        pages.freeze();
        long frozen = pages.frozenWord(lastPrice);
        moves.row().timeNs(2).symbol("A").price(8);
        moves.publish();
        assertThat(seen).containsExactly(spell(Step.NO_PRICE), "3");
        assertThat(pages.frozenWord(lastPrice)).isEqualTo(frozen);
        pages.freeze();
        assertThat(pages.frozenWord(lastPrice)).isNotEqualTo(frozen);
    }

    @Test
    void slidingWindowsComeInOrderOfFirstRowAndAWildTimeWaits() {
        GuardedSliding sliding = new GuardedSliding(10, 2, 2, this::seeWindow);
        for (String trade : List.of("1 B", "2 A", DAY_NS + " A", "11 A", "12 B", "5 B")) {
            fill(sliding, trade).size(1);
            sliding.publish();
        }
        sliding.finish();

        assertThat(seen)
                .containsExactly(
                        "B -10 1 1",
                        "A -10 1 2",
                        "B 0 2 12",
                        "A 0 2 11",
                        "A 10 1 11",
                        "B 10 1 12",
                        spell("A", DAY_NS - 10, 1, DAY_NS),
                        spell("A", DAY_NS, 1, DAY_NS));
        assertThat(sliding.lateRows).isEqualTo(1);
    }

    @Test
    void sessionsFireInOrderOfTheirEndsAndAnOverflowLeavesNoTrace() {
        GuardedSessions sessions = new GuardedSessions(10, 2, this::seeWindow);
        for (String trade : List.of("1 A", "2 B", "3 A", "4 B", "13 A")) {
            fill(sessions, trade).size(trade.endsWith("B") ? Long.MAX_VALUE : 1);
            sessions.publish();
        }

        assertThat(seen).containsExactly("B 2 1 2", "A 1 2 3");
        assertThat(sessions.badRows).isEqualTo(1);
    }

    @Test
    void aLookBackReachesPastItsSlotSkipsNullAndOutgrowsALong() {
        GuardedLookBacks lookBacks = new GuardedLookBacks(
                2,
                10,
                20,
                1,
                32,
                row -> seen.add(spell(row.count, row.hasSum, Int128.toBigDecimal(row.sumHigh, row.sum, 0), row.max)));
        for (int timeNs = 1; timeNs <= 12; timeNs++) {
            lookBacks.row().timeNs(timeNs).symbol("A").price(timeNs == 1 ? 5 : -MAX_PRICE);
            lookBacks.publish();
        }
        for (int timeNs : new int[] {23, 33}) {
            lookBacks.row().timeNs(timeNs).symbol("A");
            lookBacks.publish();
        }

        BigDecimal sum = BigDecimal.valueOf(MAX_PRICE).multiply(BigDecimal.valueOf(-11));
        assertThat(seen)
                .hasSize(14)
                .endsWith(spell(3, true, sum, 5), spell(1, false, 0, -MAX_PRICE), spell(1, false, 0, Step.NO_PRICE));
    }

    @Test
    void aJoinGivesTheSamePairsWhicheverFeedRunsAhead() {
        Consumer<SymbolJoin.Pair> sink = row -> seen.add(spell(text(row.symbol), row.price, row.bid));
        for (boolean quotesFirst : List.of(false, true)) {
            assertThat(pairs(new GuardedAsOfJoin(2, 8, sink), quotesFirst)).containsExactly("A 10 10", "A 25 20");
            assertThat(pairs(new GuardedIntervalJoin(5, 2, 8, sink), quotesFirst))
                    .containsExactlyInAnyOrder("A 5 10", "A 10 10", "A 25 20", "A 25 30");
        }
    }

    private List<String> pairs(SymbolJoin join, boolean quotesFirst) {
        seen.clear();
        for (boolean areQuotes : List.of(quotesFirst, !quotesFirst)) {
            for (String row :
                    areQuotes ? List.of("10 A", "20 A", "30 A", "40 B") : List.of("5 A", "10 A", "25 A", "26 B")) {
                fill(join, row);
                if (areQuotes) {
                    join.publishQuote();
                } else {
                    join.publishTrade();
                }
            }
        }
        join.finish();
        return seen;
    }

    /** From a time and a symbol. The time is the price too. */
    private static Trade fill(Step step, String trade) {
        List<String> parts = List.of(trade.split(" "));
        long timeNs = Long.parseLong(parts.get(0));
        return step.row().timeNs(timeNs).symbol(parts.get(1)).price(timeNs);
    }

    private void seeWindow(SymbolWindow row) {
        seen.add(spell(text(row.symbol), row.startNs, row.count, row.high()));
    }

    private static String text(GuardedText text) {
        return new String(text.utf8(), 0, text.byteLength(), UTF_8);
    }

    private static String spell(Object... values) {
        return String.join(" ", Stream.of(values).map(String::valueOf).toList());
    }
}
