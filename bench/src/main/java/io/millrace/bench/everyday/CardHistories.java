package io.millrace.bench.everyday;

import io.millrace.bench.workload.Fraud;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Look-backs in plain Java: each card has a deque of its day's payments, which every payment adds up afresh. One thread owns it. */
public final class CardHistories {
    private static final long COUNT_NS = Fraud.COUNT_SPAN.toNanos();
    private static final long SUM_NS = Fraud.SUM_SPAN.toNanos();
    private static final long DAY_NS = Fraud.MAX_SPAN.toNanos();

    /** Once in a lap of the everyday cases, so that every lap pays for one sweep. */
    private static final long SWEEP_NS = DAY_NS / Trades.PAYMENT_LAPS_A_DAY;

    private final Map<String, ArrayDeque<Payment>> histories = new HashMap<>();
    private final Set<String> countries = new HashSet<>();
    private long nextSweepNs;
    private long count;
    private long spent;
    private long largest;

    private record Payment(long timeNs, @Nullable String country, long amount) {}

    /** Works out the answers for this payment. Give no country where none is to be counted. */
    public void add(long timeNs, String card, @Nullable String country, long amount) {
        if (timeNs >= nextSweepNs) {
            histories.values().removeIf(history -> history.getLast().timeNs < timeNs - DAY_NS);
            nextSweepNs = timeNs - timeNs % SWEEP_NS + SWEEP_NS;
        }
        ArrayDeque<Payment> history = histories.computeIfAbsent(card, key -> new ArrayDeque<>());
        history.addLast(new Payment(timeNs, country, amount));
        while (history.getFirst().timeNs < timeNs - DAY_NS) {
            history.removeFirst();
        }
        count = 0;
        spent = 0;
        largest = 0;
        countries.clear();
        for (Payment payment : history) {
            long ageNs = timeNs - payment.timeNs;
            if (ageNs <= COUNT_NS) {
                count++;
            }
            if (ageNs <= SUM_NS) {
                spent += payment.amount;
            }
            largest = Math.max(largest, payment.amount);
            if (payment.country != null) {
                countries.add(payment.country);
            }
        }
    }

    /** In the last five minutes. */
    public long count() {
        return count;
    }

    /** In the last hour. */
    public long spent() {
        return spent;
    }

    /** In the last day. */
    public long largest() {
        return largest;
    }

    /** In the last day. */
    int countries() {
        return countries.size();
    }
}
