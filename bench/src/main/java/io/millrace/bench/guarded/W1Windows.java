package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import io.millrace.bench.workload.W1;
import java.util.function.Consumer;

/** W1, with a trade's id for the key and its size for the amount. */
public final class W1Windows extends Tumbling {
    private static final int SLOT_BYTES = 32;
    private static final int SUM = 16;

    private final Result result = new Result();
    private final Consumer<Result> sink;

    /** Valid until the sink returns. */
    public static final class Result {
        public boolean hasKey;
        public long key;
        public long startNs;
        public long count;
        public long sum;
    }

    public W1Windows(int mostKeys, Consumer<Result> sink) {
        super(W1.WINDOW_NS, 0, mostKeys, SLOT_BYTES);
        this.sink = sink;
    }

    @Override
    void add() {
        Trade event = row;
        if (!event.has(Trade.SIZE) || event.size <= W1.MIN_AMOUNT || !enter(event.timeNs)) {
            return;
        }
        boolean hasKey = event.has(Trade.ID);
        long slot = table.find(hasKey ? event.id : 0, hasKey ? Table.SOME_ID : Table.NULL_ID, SLOT_BYTES);
        long sum = getLong(slot + SUM) + event.size;
        // Only positive amounts come this far.
        if (sum < 0) {
            badRows++;
            return;
        }
        putLong(slot, getLong(slot) + (1 << Table.COUNT_SHIFT));
        putLong(slot + SUM, sum);
    }

    @Override
    void fire(Table groups, long windowStartNs) {
        result.startNs = windowStartNs;
        for (int i = 0; i < groups.size(); i++) {
            long slot = groups.slotAt(i);
            result.hasKey = (getLong(slot) & Table.SOME_ID) != 0;
            result.key = getLong(slot + Table.KEY);
            result.count = getLong(slot) >>> Table.COUNT_SHIFT;
            result.sum = getLong(slot + SUM);
            groups.empty(slot, SLOT_BYTES);
            sink.accept(result);
        }
    }
}
