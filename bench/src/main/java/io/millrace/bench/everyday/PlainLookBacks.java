package io.millrace.bench.everyday;

import io.millrace.bench.contest.Laps;
import io.millrace.bench.contest.Results;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Look-backs in plain Java: each card has a deque of its day's payments, which every payment adds up afresh. */
final class PlainLookBacks extends Laps {
    private static final long COUNT_NS = PaymentPipelines.COUNT_SPAN.toNanos();
    private static final long SUM_NS = PaymentPipelines.SUM_SPAN.toNanos();
    private static final long DAY_NS = PaymentPipelines.DAY.toNanos();

    /** Once a lap, so that every lap pays for one sweep. */
    private static final long SWEEP_NS = DAY_NS / Trades.PAYMENT_LAPS_A_DAY;

    private final Map<String, ArrayDeque<Payment>> histories = new HashMap<>();
    private final Set<String> countries = new HashSet<>();
    private final Trades trades;
    private final Results results;
    private final boolean countsCountries;
    private long nextSweepNs;

    private record Payment(long timeNs, String country, long amount) {}

    PlainLookBacks(Trades trades, Results results, boolean countsCountries) {
        this.trades = trades;
        this.results = results;
        this.countsCountries = countsCountries;
    }

    @Override
    protected void send(long lap) {
        long startNs = trades.startNs(lap);
        String[] cards = trades.cards(lap);
        for (int i = 0; i < cards.length; i++) {
            onPayment(startNs + trades.offsetsNs[i], cards[i], trades.countries[i], trades.prices[i]);
        }
    }

    @Override
    public void finish() {}

    private void onPayment(long timeNs, String card, String country, long amount) {
        if (timeNs >= nextSweepNs) {
            histories.values().removeIf(history -> history.getLast().timeNs < timeNs - DAY_NS);
            nextSweepNs = timeNs - timeNs % SWEEP_NS + SWEEP_NS;
        }
        ArrayDeque<Payment> history = histories.computeIfAbsent(card, key -> new ArrayDeque<>());
        history.addLast(new Payment(timeNs, country, amount));
        while (history.getFirst().timeNs < timeNs - DAY_NS) {
            history.removeFirst();
        }
        long count = 0;
        long spent = 0;
        long largest = 0;
        countries.clear();
        for (Payment payment : history) {
            long ageNs = timeNs - payment.timeNs;
            if (ageNs <= COUNT_NS) {
                count++;
            }
            if (ageNs <= SUM_NS) {
                spent += payment.amount;
            }
            if (countsCountries) {
                countries.add(payment.country);
            } else {
                largest = Math.max(largest, payment.amount);
            }
        }
        results.add(Digests.lookBacks(card.length(), count, spent, countsCountries ? countries.size() : largest));
    }
}
