package io.millrace.bench.own;

import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W2;
import io.millrace.engine.Publisher;

/** Publishes {@link W2}'s events, each when it is due. */
final class W2Laps extends JobLaps {
    private final W2 events;
    private final Pace pace;
    private final Publisher publisher = job().publisher(AmountPipelines.INPUT);

    W2Laps(Language language, RunMode way, Track track) {
        super(AmountPipelines.w2(language, track.results()), way, track);
        events = (W2) track.workload();
        pace = track.pace();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            long key = events.keys[i];
            long amount = events.amounts[i];
            pace.awaitNext();
            publisher.row().set(AmountPipelines.KEY, key).set(AmountPipelines.AMOUNT, amount);
            publisher.publish();
        }
    }
}
