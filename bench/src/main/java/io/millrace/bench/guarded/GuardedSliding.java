package io.millrace.bench.guarded;

import static io.millrace.state.internal.Memory.getLong;
import static io.millrace.state.internal.Memory.putLong;

import java.util.function.Consumer;

/** A count, a sum of sizes and the highest price by symbol, in sliding windows. A key's slot has its number, and each pane has a cell for every number. */
public final class GuardedSliding extends Step {
    private static final int SLOT_BYTES = 32;

    /** The key's number, counted from 1. */
    private static final int NUMBER = 24;

    private static final int CELL_BYTES = 32;

    /** In a pane's nth cell, after the sums: the number of the nth key that came in the pane. */
    private static final int NTH_KEY = SymbolWindow.BYTES;

    long badResults;

    private final OrderedInput input = new OrderedInput(this, this::add);
    private final SymbolWindow result = new SymbolWindow();
    private final Consumer<SymbolWindow> sink;
    private final Table table;
    private final Pages panes;
    private final long slideNs;
    private final long paneBytes;
    private final int[] keysOfPane;

    /** For each key, the last firing that gave its result. */
    private final long[] firedIn;

    private long firings;
    private int pane;
    private long paneStart;
    private long paneEndNs = Long.MIN_VALUE;

    public GuardedSliding(long slideNs, int slides, int mostKeys, Consumer<SymbolWindow> sink) {
        this.slideNs = slideNs;
        this.sink = sink;
        table = new Table(mostKeys, SLOT_BYTES);
        paneBytes = (mostKeys + 1L) * CELL_BYTES;
        panes = new Pages(slides * paneBytes);
        paneStart = panes.start;
        keysOfPane = new int[slides];
        firedIn = new long[mostKeys + 1];
    }

    public void publish() {
        if (input.admits()) {
            add(row);
        }
    }

    /** Fires every open window. */
    public void finish() {
        input.end();
        for (int i = 0; i < keysOfPane.length; i++) {
            slide();
        }
    }

    private void add(Trade trade) {
        if (trade.timeNs >= paneEndNs) {
            slideTo(trade.timeNs);
        }
        long slot = table.find(trade.symbol, trade.symbol.tag(trade.has(Trade.SYMBOL)), SLOT_BYTES);
        long number = getLong(slot + NUMBER);
        if (number == 0) {
            number = table.size();
            putLong(slot + NUMBER, number);
        }
        long cell = paneStart + number * CELL_BYTES;
        // With no branch: the key is always listed, and the list grows only if it is new in the pane.
        panes.put(paneStart + (long) keysOfPane[pane] * CELL_BYTES + NTH_KEY, number);
        keysOfPane[pane] += (int) ((getLong(cell) - 1) >>> 63);
        panes.beforeWrite(cell);
        if (!SymbolWindow.add(cell, trade)) {
            badRows++;
        }
    }

    private void slideTo(long timeNs) {
        for (int i = 0; i < keysOfPane.length && timeNs >= paneEndNs; i++) {
            slide();
        }
        paneEndNs = timeNs - Math.floorMod(timeNs, slideNs) + slideNs;
    }

    /** Going through the panes from the oldest gives the keys in order of their first row in the window. */
    private void slide() {
        int slides = keysOfPane.length;
        int oldest = (pane + 1) % slides;
        firings++;
        for (int age = 0; age < slides; age++) {
            int listing = (oldest + age) % slides;
            for (int nth = 0; nth < keysOfPane[listing]; nth++) {
                int number = nthKey(listing, nth);
                if (firedIn[number] != firings) {
                    firedIn[number] = firings;
                    fire(number);
                }
            }
        }
        pane = oldest;
        paneStart = panes.start + pane * paneBytes;
        for (int nth = 0; nth < keysOfPane[pane]; nth++) {
            long cell = paneStart + (long) nthKey(pane, nth) * CELL_BYTES;
            panes.beforeWrite(cell);
            SymbolWindow.clear(cell);
        }
        keysOfPane[pane] = 0;
        paneEndNs += slideNs;
    }

    private int nthKey(int ofPane, int nth) {
        return (int) getLong(panes.start + ofPane * paneBytes + (long) nth * CELL_BYTES + NTH_KEY);
    }

    private void fire(int number) {
        result.start(table.slotAt(number - 1), paneEndNs - keysOfPane.length * slideNs);
        boolean fits = true;
        for (int each = 0; each < keysOfPane.length; each++) {
            fits &= result.merge(panes.start + each * paneBytes + (long) number * CELL_BYTES);
        }
        if (fits) {
            results++;
            sink.accept(result);
        } else {
            badResults++;
        }
    }
}
