package io.millrace.bench.pattern;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import java.util.HashMap;
import java.util.Map;

/** A fall and a rise as a user would write them by hand. One thread owns it. */
final class ReboundMachine extends Laps {
    private final PatternEvents events;
    private final Results results;
    private final Map<String, Descent> descents = new HashMap<>();

    private static final class Descent {
        /** A match's last row can't be the top of the next. */
        boolean hasTop;

        long topCents;
        long lastCents;
        int falls;
    }

    ReboundMachine(Track track) {
        this.events = (PatternEvents) track.workload();
        this.results = track.results();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            onTrade(events.keys[i], events.cents[i]);
        }
    }

    private void onTrade(String ticker, long cents) {
        Descent descent = descents.computeIfAbsent(ticker, key -> new Descent());
        if (descent.hasTop && cents < descent.lastCents) {
            descent.falls++;
        } else {
            boolean matches = descent.falls >= Rebounds.LEAST_FALLS && cents > descent.lastCents;
            if (matches) {
                results.add(PatternEvents.digest(ticker.hashCode(), descent.falls, descent.topCents, cents));
            }
            descent.hasTop = !matches;
            descent.topCents = cents;
            descent.falls = 0;
        }
        descent.lastCents = cents;
    }

    @Override
    public void finish() {}
}
