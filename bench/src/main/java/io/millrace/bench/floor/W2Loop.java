package io.millrace.bench.floor;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W2;

/** W2 by hand. */
final class W2Loop extends Laps {
    private final Totals totals = new Totals();
    private final W2 events;
    private final Track track;

    W2Loop(Track track) {
        this.events = (W2) track.workload();
        this.track = track;
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            track.pace().awaitNext();
            track.results().add(totals.digest(totals.add(events.keys[i], events.amounts[i])));
        }
    }

    @Override
    public void finish() {}
}
