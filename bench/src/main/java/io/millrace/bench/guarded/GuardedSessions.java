package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import io.millrace.state.internal.Memory;
import java.util.function.Consumer;

/** A count, a sum of sizes and the highest price for each session of a symbol. Open sessions are linked in a ring, in order of their ends. */
public final class GuardedSessions extends Step {
    private static final int SLOT_BYTES = 64;
    private static final int SUMS = 24;
    private static final int END = 48;

    // Ints: the offsets of the neighbours' slots.
    private static final int EARLIER = 56;
    private static final int LATER = 60;

    private final OrderedInput input = new OrderedInput(this, this::add);
    private final SymbolWindow result = new SymbolWindow();
    private final Consumer<SymbolWindow> sink;
    private final Table table;
    private final Pages pages;
    private final long gapNs;

    /** Stands before the first session and after the last. It lies in a twin, whose first word alone is used, for a session's start. */
    private final long anchor;

    /** No session ends before it. */
    private long dueNs = Long.MIN_VALUE;

    public GuardedSessions(long gapNs, int mostKeys, Consumer<SymbolWindow> sink) {
        this.gapNs = gapNs;
        this.sink = sink;
        table = new Table(mostKeys, SLOT_BYTES);
        pages = table.pages;
        anchor = table.twin(pages.start);
        link(anchor, anchor);
    }

    public void publish() {
        if (input.admits()) {
            add(row);
        }
    }

    /** Fires every open session. */
    public void finish() {
        input.end();
        fireUpTo(Long.MAX_VALUE);
    }

    private void add(Trade trade) {
        long timeNs = trade.timeNs;
        if (timeNs >= dueNs) {
            fireUpTo(timeNs);
        }
        long slot = table.find(trade.symbol, trade.symbol.tag(trade.has(Trade.SYMBOL)), SLOT_BYTES);
        boolean isNew = SymbolWindow.isEmpty(slot + SUMS);
        if (timeNs >= Long.MAX_VALUE - gapNs || !SymbolWindow.add(slot + SUMS, trade)) {
            badRows++;
            return;
        }
        if (isNew) {
            pages.put(table.twin(slot), timeNs);
        } else {
            link(neighbour(slot, EARLIER), neighbour(slot, LATER));
        }
        putLong(slot + END, timeNs + gapNs);
        link(neighbour(anchor, EARLIER), slot);
        link(slot, anchor);
    }

    private void fireUpTo(long timeNs) {
        long slot = neighbour(anchor, LATER);
        while (slot != anchor && getLong(slot + END) <= timeNs) {
            result.start(slot, getLong(table.twin(slot)));
            result.merge(slot + SUMS);
            pages.beforeWrite(slot);
            SymbolWindow.clear(slot + SUMS);
            slot = neighbour(slot, LATER);
            results++;
            sink.accept(result);
        }
        link(anchor, slot);
        dueNs = slot == anchor ? timeNs : getLong(slot + END);
    }

    private long neighbour(long slot, int side) {
        return pages.start + Memory.getInt(slot + side);
    }

    private void link(long earlier, long later) {
        pages.beforeWrite(earlier);
        Memory.putInt(earlier + LATER, (int) (later - pages.start));
        pages.beforeWrite(later);
        Memory.putInt(later + EARLIER, (int) (earlier - pages.start));
    }
}
