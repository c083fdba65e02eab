package io.millrace.bench.own;

import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Fraud;

/** Checks each payment of {@link Fraud}. */
final class FraudLaps extends JobLaps {
    private final Fraud events;
    private final Results results;
    private final FraudRule rule = new FraudRule(job());

    FraudLaps(Language language, RunMode way, Track track) {
        super(FraudRule.pipeline(language), way, track);
        events = (Fraud) track.workload();
        results = track.results();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.cards.length; i++) {
            results.add(events.weight(i)
                    * rule.check(lap * Fraud.LAP_NS + i * Fraud.STEP_NS, events.cardTexts[i], events.cents[i]));
        }
    }
}
