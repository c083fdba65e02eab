package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** Sliding windows in plain Java: each symbol has a ring of panes, and each slide sweeps the map. */
final class PlainSliding extends Laps {
    private static final long SLIDE_NS = Pipelines.SLIDE.toNanos();
    private static final int COUNT = 0;
    private static final int VOLUME = 1;
    private static final int HIGH = 2;
    private static final int PANE = 3;

    private final Map<String, long[]> rings = new HashMap<>();
    private final Trades trades;
    private final Results results;
    private long paneEndNs;

    /** Where the current pane starts in every ring. */
    private int at;

    PlainSliding(Trades trades, Results results) {
        this.trades = trades;
        this.results = results;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        for (int i = 0; i < trades.rows(); i++) {
            onTrade(startNs + trades.offsetsNs[i], trades.symbols[i], trades.prices[i], trades.sizes[i]);
        }
    }

    @Override
    public void finish() {
        while (!rings.isEmpty()) {
            slide();
        }
    }

    private void onTrade(long timeNs, String symbol, long price, long size) {
        while (timeNs >= paneEndNs) {
            if (rings.isEmpty()) {
                paneEndNs = timeNs - timeNs % SLIDE_NS + SLIDE_NS;
            } else {
                slide();
            }
        }
        long[] ring = rings.computeIfAbsent(symbol, key -> new long[Pipelines.SLIDES * PANE]);
        ring[at + COUNT]++;
        ring[at + VOLUME] += size;
        ring[at + HIGH] = Math.max(ring[at + HIGH], price);
    }

    private void slide() {
        long startNs = paneEndNs - Pipelines.SLIDES * SLIDE_NS;
        int oldest = (at + PANE) % (Pipelines.SLIDES * PANE);
        for (Iterator<Map.Entry<String, long[]>> entries = rings.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<String, long[]> entry = entries.next();
            long[] ring = entry.getValue();
            long count = 0;
            long volume = 0;
            long high = 0;
            for (int pane = 0; pane < ring.length; pane += PANE) {
                count += ring[pane + COUNT];
                volume += ring[pane + VOLUME];
                high = Math.max(high, ring[pane + HIGH]);
            }
            results.add(Digests.window(entry.getKey().length(), startNs, count, volume, high));
            if (count == ring[oldest + COUNT]) {
                entries.remove();
            } else {
                Arrays.fill(ring, oldest, oldest + PANE, 0);
            }
        }
        at = oldest;
        paneEndNs += SLIDE_NS;
    }
}
