package io.millrace.bench.floor;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.guarded.W1Windows;
import io.millrace.bench.workload.Amounts;
import io.millrace.bench.workload.W1;

/** Feeds W1 to the hand-written version that keeps Millrace's guarantees. */
final class W1Guarded extends Laps {
    private final W1 events;
    private final W1Windows windows;

    W1Guarded(Track track) {
        Results results = track.results();
        events = (W1) track.workload();
        windows = new W1Windows(W1.KEYS, row -> results.add(Amounts.windowDigest(row.key, row.count, row.sum)));
    }

    @Override
    protected void send(long lap) {
        send(windows, lap * events.lapNs, events.offsetsNs, events.keys, events.amounts);
    }

    @Override
    public void finish() {
        windows.finish();
    }

    private static void send(W1Windows to, long startNs, long[] offsetsNs, long[] keys, long[] amounts) {
        for (int i = 0; i < keys.length; i++) {
            to.row().timeNs(startNs + offsetsNs[i]).id(keys[i]).size(amounts[i]);
            to.publish();
        }
    }
}
