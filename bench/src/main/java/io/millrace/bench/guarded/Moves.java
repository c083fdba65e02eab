package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/** Each price less the one before it, by symbol. */
public final class Moves extends Step {
    private static final int SLOT_BYTES = 32;

    /** Kept with its sign bit flipped, so that the 0 of a new slot is {@link #NO_PRICE}. */
    private static final int LAST = 24;

    final Table table;
    private final Watermark watermark = new Watermark();
    private final Result result = new Result(row.symbol);
    private final Consumer<Result> sink;

    /** Valid until the sink returns. It shares its text with the input's row. */
    public static final class Result {
        public final GuardedText symbol;
        public boolean hasSymbol;
        public long move;

        Result(GuardedText symbol) {
            this.symbol = symbol;
        }
    }

    public Moves(int mostKeys, Consumer<Result> sink) {
        this.table = new Table(mostKeys, SLOT_BYTES);
        this.sink = sink;
    }

    public void publish() {
        Trade trade = row;
        sequence++;
        if (!trade.isGoodAndTimed()) {
            badRows++;
            return;
        }
        if (!watermark.follow(trade.timeNs)) {
            watermark.weigh(trade.timeNs);
        }
        boolean hasSymbol = trade.has(Trade.SYMBOL);
        long price = trade.has(Trade.PRICE) ? trade.price : NO_PRICE;
        long slot = table.find(trade.symbol, trade.symbol.tag(hasSymbol), SLOT_BYTES);
        long last = getLong(slot + LAST) ^ NO_PRICE;
        putLong(slot + LAST, price ^ NO_PRICE);
        result.hasSymbol = hasSymbol;
        result.move = last == NO_PRICE || price == NO_PRICE ? NO_PRICE : price - last;
        results++;
        sink.accept(result);
    }
}
