package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/** A count, the sum of the prices and the greatest size, by id, in windows. */
public final class OrderWindows extends Tumbling {
    private static final int SLOT_BYTES = 32;
    private static final int AMOUNT = 16;

    /** Kept with its sign bit flipped, so that the 0 of a new slot is the least long. */
    private static final int LARGEST = 24;

    private final Result result = new Result();
    private final Consumer<Result> sink;

    /** Valid until the sink returns. */
    public static final class Result {
        public boolean hasId;
        public boolean hasAmount;
        public boolean hasLargest;
        public long id;
        public long startNs;
        public long count;
        public long amountHigh;
        public long amount;
        public long largest;
    }

    public OrderWindows(long sizeNs, int mostKeys, Consumer<Result> sink) {
        super(sizeNs, 0, mostKeys, SLOT_BYTES);
        this.sink = sink;
    }

    @Override
    void add() {
        Trade trade = row;
        if (!enter(trade.timeNs)) {
            return;
        }
        int tag = trade.has(Trade.ID) ? Table.SOME_ID : Table.NULL_ID;
        int seen = trade.present & (Trade.PRICE | Trade.SIZE);
        long price = trade.has(Trade.PRICE) ? trade.price : 0;
        long size = trade.has(Trade.SIZE) ? trade.size : Long.MIN_VALUE;
        long slot = table.findOftenNew(trade.has(Trade.ID) ? trade.id : 0, tag, SLOT_BYTES);
        long head = getLong(slot);
        long before = getLong(slot + AMOUNT);
        putLong(slot, (head | tag | seen) + (1 << Table.COUNT_SHIFT));
        putLong(slot + LARGEST, max(getLong(slot + LARGEST) ^ Long.MIN_VALUE, size) ^ Long.MIN_VALUE);
        if ((head & Table.WIDE) != 0 || overflows(before, price, before + price)) {
            // No count of prices of 18 digits adds up to 38.
            table.addWide(slot, AMOUNT, price >> 63, price);
        } else {
            putLong(slot + AMOUNT, before + price);
        }
    }

    /** With no branch, since a wrong guess would be found out only once the slot has come from memory. */
    private static long max(long one, long other) {
        long difference = one - other;
        long isLess = (difference ^ ((one ^ other) & (difference ^ one))) >> 63;
        return one - (difference & isLess);
    }

    @Override
    void fire(Table groups, long windowStartNs) {
        result.startNs = windowStartNs;
        for (int i = 0; i < groups.size(); i++) {
            long slot = groups.slotAt(i);
            long head = getLong(slot);
            result.hasId = (head & Table.SOME_ID) != 0;
            result.hasAmount = (head & Trade.PRICE) != 0;
            result.hasLargest = (head & Trade.SIZE) != 0;
            result.id = getLong(slot + Table.KEY);
            result.count = head >>> Table.COUNT_SHIFT;
            result.amount = getLong(slot + AMOUNT);
            result.amountHigh = groups.highHalf(slot, result.amount);
            result.largest = getLong(slot + LARGEST) ^ Long.MIN_VALUE;
            groups.empty(slot, SLOT_BYTES);
            sink.accept(result);
        }
    }
}
