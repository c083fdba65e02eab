package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/** A running count, and sums of the sizes and the prices, by account and symbol. */
public final class Positions extends Step {
    private static final int SLOT_BYTES = 64;
    private static final int COUNT = 40;
    private static final int VOLUME = 48;
    private static final int AMOUNT = 56;

    private final Table table;
    private final Result result = new Result(row.account, row.symbol);
    private final Consumer<Result> sink;

    /** Valid until the sink returns. It shares its texts with the input's row. */
    public static final class Result {
        public final GuardedText account;
        public final GuardedText symbol;

        /** Has the bit of each input field whose key or sum is not NULL. */
        public int present;

        public long count;
        public long volume;
        public long amountHigh;
        public long amount;

        Result(GuardedText account, GuardedText symbol) {
            this.account = account;
            this.symbol = symbol;
        }
    }

    public Positions(int mostKeys, Consumer<Result> sink) {
        this.table = new Table(mostKeys, SLOT_BYTES);
        this.sink = sink;
    }

    public void publish() {
        Trade trade = row;
        sequence++;
        if (trade.has(Trade.BAD)) {
            badRows++;
            return;
        }
        int present = trade.present;
        long size = trade.has(Trade.SIZE) ? trade.size : 0;
        long price = trade.has(Trade.PRICE) ? trade.price : 0;
        int accountTag = trade.account.tag(trade.has(Trade.ACCOUNT));
        int symbolTag = trade.symbol.tag(trade.has(Trade.SYMBOL));
        long slot = table.find(trade.account, accountTag, trade.symbol, symbolTag, SLOT_BYTES);
        long volume = getLong(slot + VOLUME);
        if (overflows(volume, size, volume + size)) {
            badRows++;
            return;
        }
        long head = getLong(slot) | (present & (Trade.PRICE | Trade.SIZE));
        long count = getLong(slot + COUNT) + 1;
        long before = getLong(slot + AMOUNT);
        long amount = before + price;
        putLong(slot, head);
        putLong(slot + COUNT, count);
        putLong(slot + VOLUME, volume + size);
        if ((head & Table.WIDE) != 0 || overflows(before, price, amount)) {
            // No count of prices of 18 digits adds up to 38.
            table.addWide(slot, AMOUNT, price >> 63, price);
            result.amountHigh = table.highHalf(slot, amount);
        } else {
            putLong(slot + AMOUNT, amount);
            result.amountHigh = amount >> 63;
        }
        result.present = present | ((int) head & (Trade.PRICE | Trade.SIZE));
        result.count = count;
        result.volume = volume + size;
        result.amount = amount;
        results++;
        sink.accept(result);
    }
}
