package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import io.millrace.row.internal.Int128;
import java.util.function.Consumer;

/** Candles by symbol, of the trades whose size is over 0. Prices have four decimal places. */
public final class GuardedCandles extends Tumbling {
    private static final double UNSCALED_ONE = 10_000;
    private static final int SLOT_BYTES = 64;
    private static final int HIGH = 24;
    private static final int LOW = 32;
    private static final int CLOSE = 40;
    private static final int VOLUME = 48;
    private static final int NOTIONAL = 56;

    // In the twin.
    private static final int OPEN = 8;
    private static final int OPEN_AT = 16;

    /** The head has the close's time from this bit on. Such times count from 1 at the window's start. */
    private static final int CLOSE_AT_SHIFT = Table.TAG_SHIFT + Table.TEXT_TAG_BITS;

    private static final long TAG_AND_FLAGS = (1 << CLOSE_AT_SHIFT) - 1;

    private final Result result = new Result();
    private final Consumer<Result> sink;

    /** Valid until the sink returns. With no price at all, the high, the low and the VWAP are NULL. */
    public static final class Result {
        public final GuardedText symbol = new GuardedText();
        public boolean hasSymbol;
        public long startNs;
        public long open;
        public long high;
        public long low;
        public long close;
        public long volume;
        public double vwap;
    }

    public GuardedCandles(long sizeNs, long disorderNs, int mostKeys, Consumer<Result> sink) {
        super(sizeNs, disorderNs, mostKeys, SLOT_BYTES);
        this.sink = sink;
    }

    @Override
    void add() {
        Trade trade = row;
        if (!trade.has(Trade.SIZE) || trade.size <= 0 || !enter(trade.timeNs)) {
            return;
        }
        long slot = table.find(trade.symbol, trade.symbol.tag(trade.has(Trade.SYMBOL)), SLOT_BYTES);
        long head = getLong(slot);
        long at = trade.timeNs - startNs + 1;
        long price = trade.price;
        long volume = getLong(slot + VOLUME) + trade.size;
        long product = price * trade.size;
        long before = getLong(slot + NOTIONAL);
        if ((head & (Table.WIDE | Trade.PRICE)) != Trade.PRICE
                || !trade.has(Trade.PRICE)
                || at < head >>> CLOSE_AT_SHIFT
                || volume < 0
                || Math.multiplyHigh(price, trade.size) != product >> 63
                || overflows(before, product, before + product)) {
            addUnusual(slot, at, volume);
            return;
        }
        putLong(slot, at << CLOSE_AT_SHIFT | (head & TAG_AND_FLAGS));
        // With no branch. The difference of two prices fits a long.
        long overHigh = price - getLong(slot + HIGH);
        long overLow = price - getLong(slot + LOW);
        putLong(slot + HIGH, price - (overHigh & (overHigh >> 63)));
        putLong(slot + LOW, price - (overLow & ~(overLow >> 63)));
        putLong(slot + CLOSE, price);
        putLong(slot + VOLUME, volume);
        putLong(slot + NOTIONAL, before + product);
    }

    /** A key's first row, one out of order, a NULL price, or a sum that outgrows a long. */
    private void addUnusual(long slot, long at, long volume) {
        long price = row.has(Trade.PRICE) ? row.price : NO_PRICE;
        if (volume < 0 || (price != NO_PRICE && !addNotional(slot, price))) {
            badRows++;
            return;
        }
        putLong(slot + VOLUME, volume);
        long head = getLong(slot);
        if (price != NO_PRICE) {
            boolean isFirst = (head & Trade.PRICE) == 0;
            putLong(slot + HIGH, isFirst ? price : Math.max(getLong(slot + HIGH), price));
            putLong(slot + LOW, isFirst ? price : Math.min(getLong(slot + LOW), price));
            head |= Trade.PRICE;
        }
        long closeAt = head >>> CLOSE_AT_SHIFT;
        long twin = table.twin(slot);
        if (closeAt == 0 || at < getLong(twin + OPEN_AT)) {
            table.pages.put(twin + OPEN, price);
            putLong(twin + OPEN_AT, at);
        }
        if (at >= closeAt) {
            putLong(slot + CLOSE, price);
        }
        putLong(slot, Math.max(at, closeAt) << CLOSE_AT_SHIFT | (head & TAG_AND_FLAGS));
    }

    private boolean addNotional(long slot, long price) {
        long high = Math.multiplyHigh(price, row.size);
        long low = price * row.size;
        long before = getLong(slot + NOTIONAL);
        if ((getLong(slot) & Table.WIDE) != 0 || high != low >> 63 || overflows(before, low, before + low)) {
            return table.addWide(slot, NOTIONAL, high, low);
        }
        putLong(slot + NOTIONAL, before + low);
        return true;
    }

    @Override
    void fire(Table groups, long windowStartNs) {
        result.startNs = windowStartNs;
        for (int i = 0; i < groups.size(); i++) {
            long slot = groups.slotAt(i);
            int tag = (int) (getLong(slot) & Table.TEXT_TAG) >> Table.TAG_SHIFT;
            boolean hasPrice = (getLong(slot) & Trade.PRICE) != 0;
            long notional = getLong(slot + NOTIONAL);
            result.symbol.load(slot + Table.KEY, tag);
            result.hasSymbol = tag != GuardedText.NULL;
            result.open = getLong(groups.twin(slot) + OPEN);
            result.high = hasPrice ? getLong(slot + HIGH) : NO_PRICE;
            result.low = hasPrice ? getLong(slot + LOW) : NO_PRICE;
            result.close = getLong(slot + CLOSE);
            result.volume = getLong(slot + VOLUME);
            result.vwap =
                    Int128.toDouble(groups.highHalf(slot, notional), notional, 0) / (result.volume * UNSCALED_ONE);
            groups.empty(slot, SLOT_BYTES);
            sink.accept(result);
        }
    }
}
