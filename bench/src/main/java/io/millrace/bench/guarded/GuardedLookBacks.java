package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/**
 * Each row with its symbol's count, sum of prices and highest price, over three spans of which the last is the longest. A slot of two cache lines has
 * its key's six newest rows, and links to older ones in a log. Every row adds them up afresh.
 */
public final class GuardedLookBacks extends Step {
    private static final int SLOT_BYTES = 128;
    private static final int OLDER = 24;
    private static final int ROWS = 32;
    private static final int ROW_BYTES = 16;
    private static final int PRICE = 8;

    /** From this bit on, the head has the offset of the slot's oldest row; 0 for a new key. */
    private static final int OLDEST_SHIFT = Table.TAG_SHIFT + Table.TEXT_TAG_BITS;

    private final OrderedInput input = new OrderedInput(this, this::add);
    private final Result result = new Result();
    private final Consumer<Result> sink;
    private final Table table;
    private final TickLog older;
    private final long countNs;
    private final long sumNs;
    private final long maxNs;

    /** Valid until the sink returns. It shares its text with the input's row. */
    public static final class Result {
        public GuardedText symbol = new GuardedText();
        public boolean hasSymbol;
        public long count;
        public boolean hasSum;
        public long sumHigh;
        public long sum;
        public long max;
    }

    public GuardedLookBacks(
            long countNs, long sumNs, long maxNs, int mostKeys, int mostOlderRows, Consumer<Result> sink) {
        this.countNs = countNs;
        this.sumNs = sumNs;
        this.maxNs = maxNs;
        this.sink = sink;
        table = new Table(mostKeys, SLOT_BYTES);
        older = new TickLog(mostOlderRows);
    }

    public void publish() {
        if (input.admits()) {
            add(row);
        }
    }

    public void finish() {
        input.end();
    }

    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector barrier.
    private void add(Trade trade) {
        long timeNs = trade.timeNs;
        boolean hasSymbol = trade.has(Trade.SYMBOL);
        long slot = table.find(trade.symbol, trade.symbol.tag(hasSymbol), SLOT_BYTES);
        store(slot, timeNs, trade.has(Trade.PRICE) ? trade.price : NO_PRICE);
        addUpSlot(slot, timeNs);
        if (getLong(slot + OLDER) != 0) {
            addUpOlder(slot, timeNs);
        }
        if (result.symbol != trade.symbol) {
            result.symbol = trade.symbol;
        }
        result.hasSymbol = hasSymbol;
        results++;
        sink.accept(result);
    }

    private void store(long slot, long timeNs, long price) {
        long head = getLong(slot);
        long oldest = head >>> OLDEST_SHIFT;
        if (oldest == 0) {
            for (int at = ROWS; at < SLOT_BYTES; at += ROW_BYTES) {
                putLong(slot + at, timeNs - maxNs - 1);
            }
            oldest = ROWS;
        }
        long leavingNs = getLong(slot + oldest);
        if (leavingNs >= timeNs - maxNs) {
            putLong(
                    slot + OLDER,
                    older.add(
                            leavingNs,
                            getLong(slot + oldest + PRICE),
                            getLong(slot + OLDER),
                            leavingNs + maxNs,
                            timeNs));
        } else {
            putLong(slot + OLDER, 0);
        }
        putLong(slot + oldest, timeNs);
        putLong(slot + oldest + PRICE, price);
        long next = oldest + ROW_BYTES == SLOT_BYTES ? ROWS : oldest + ROW_BYTES;
        putLong(slot, next << OLDEST_SHIFT | (head & Table.TEXT_TAG));
    }

    /** With no branch on a row's age. Six prices of 18 digits fit a long. */
    private void addUpSlot(long slot, long timeNs) {
        long count = 0;
        long sum = 0;
        long summed = 0;
        long max = NO_PRICE;
        for (int at = ROWS; at < SLOT_BYTES; at += ROW_BYTES) {
            long ageNs = timeNs - getLong(slot + at);
            long price = getLong(slot + at + PRICE);
            long inSum = price == NO_PRICE ? 0 : (ageNs - sumNs - 1) >> 63;
            long inMax = (ageNs - maxNs - 1) >> 63;
            count += (ageNs - countNs - 1) >>> 63;
            sum += price & inSum;
            summed |= inSum;
            long candidate = (price & inMax) | (NO_PRICE & ~inMax);
            max = Math.max(max, candidate);
        }
        result.count = count;
        result.hasSum = summed != 0;
        result.sumHigh = sum >> 63;
        result.sum = sum;
        result.max = max;
    }

    private void addUpOlder(long slot, long timeNs) {
        long gone = older.lastGone();
        for (long number = getLong(slot + OLDER);
                number > gone && timeNs - older.timeNs(number) <= maxNs;
                number = older.link(number)) {
            long ageNs = timeNs - older.timeNs(number);
            long price = older.price(number);
            result.count += ageNs <= countNs ? 1 : 0;
            result.max = Math.max(result.max, price);
            if (ageNs <= sumNs && price != NO_PRICE) {
                result.hasSum = true;
                result.sum += price;
                result.sumHigh += (price >> 63) + (Long.compareUnsigned(result.sum, price) < 0 ? 1 : 0);
            }
        }
    }
}
