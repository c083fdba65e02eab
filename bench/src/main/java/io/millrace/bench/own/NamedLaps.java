package io.millrace.bench.own;

import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.W1Strings;
import io.millrace.engine.Publisher;

/** Publishes {@link W1Strings}, with the Strings that the peers get. */
final class NamedLaps extends JobLaps {
    private final W1Strings events;
    private final Publisher publisher = job().publisher(AmountPipelines.INPUT);

    NamedLaps(Language language, RunMode way, Track track) {
        super(AmountPipelines.w1Strings(language, track.results()), way, track);
        events = (W1Strings) track.workload();
    }

    @Override
    protected void send(long lap) {
        long startNs = lap * events.lapNs;
        for (int i = 0; i < events.keys.length; i++) {
            onEvent(startNs + events.offsetsNs[i], events.names[(int) events.keys[i]], events.amounts[i]);
        }
    }

    private void onEvent(long timeNs, String name, long amount) {
        publisher
                .row()
                .set(AmountPipelines.NAMED_TS, timeNs)
                .set(AmountPipelines.NAMED_KEY, name)
                .set(AmountPipelines.NAMED_AMOUNT, amount);
        publisher.publish();
    }
}
