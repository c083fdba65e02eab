package io.millrace.bench.floor;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W1;

/** W1 by hand. */
final class W1Loop extends Laps {
    private final W1 events;
    private final Results results;
    private final Totals totals = new Totals();
    private long windowEndNs = W1.WINDOW_NS;

    W1Loop(Track track) {
        events = (W1) track.workload();
        results = track.results();
    }

    @Override
    protected void send(long lap) {
        send(lap * events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    @Override
    public void finish() {
        totals.fire(results);
    }

    private void send(long startNs, long[] offsetsNs, long[] keys, long[] amounts) {
        for (int i = 0; i < keys.length; i++) {
            onEvent(startNs + offsetsNs[i], keys[i], amounts[i]);
        }
    }

    void onEvent(long timeNs, long key, long amount) {
        if (timeNs >= windowEndNs) {
            totals.fire(results);
            windowEndNs = timeNs - timeNs % W1.WINDOW_NS + W1.WINDOW_NS;
        }
        if (amount > W1.MIN_AMOUNT) {
            totals.add(key, amount);
        }
    }
}
