package io.millrace.bench.pattern;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Card testing as a user would write it by hand. It keeps only the cards whose last payment was small. One thread owns it. */
final class CardTestingMachine extends Laps {
    private final PatternEvents events;
    private final Results results;
    private final Map<String, Deque<SmallPayment>> triesOfCard = new HashMap<>();
    private long nextSweepMs;

    private record SmallPayment(long timeMs, long cents) {}

    CardTestingMachine(Track track) {
        this.events = (PatternEvents) track.workload();
        this.results = track.results();
    }

    @Override
    protected void send(long lap) {
        for (int i = 0; i < events.keys.length; i++) {
            onPayment(events.timeMs(lap, i), events.keys[i], events.cents[i]);
        }
    }

    private void onPayment(long timeMs, String card, long cents) {
        long overMs = timeMs - CardPayments.WITHIN_MS;
        if (timeMs >= nextSweepMs) {
            triesOfCard.values().removeIf(tries -> tries.getLast().timeMs <= overMs);
            nextSweepMs = timeMs + CardPayments.WITHIN_MS;
        }
        if (cents < CardPayments.SMALL_CENTS) {
            triesOfCard.computeIfAbsent(card, key -> new ArrayDeque<>(4)).add(new SmallPayment(timeMs, cents));
            return;
        }
        Deque<SmallPayment> tries = triesOfCard.remove(card);
        if (tries == null || cents <= CardPayments.LARGE_CENTS) {
            return;
        }
        while (!tries.isEmpty() && tries.getFirst().timeMs <= overMs) {
            tries.removeFirst();
        }
        if (tries.size() >= CardPayments.LEAST_TRIES) {
            results.add(PatternEvents.digest(card.hashCode(), tries.size(), tries.getFirst().cents, cents));
        }
    }

    @Override
    public void finish() {}
}
