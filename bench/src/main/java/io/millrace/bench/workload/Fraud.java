package io.millrace.bench.workload;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Card payments, each answered with its card's number of payments in five minutes, their sum in an hour, and the largest in a day. A
 * lap is a day of two million payments: one by each of a million cards, and as many again, of which a fifth repeat a card of the last minutes.
 */
public final class Fraud implements Workload {
    public static final int CARDS = 1_000_000;
    public static final Duration COUNT_SPAN = Duration.ofMinutes(5);
    public static final Duration SUM_SPAN = Duration.ofHours(1);
    public static final Duration MAX_SPAN = Duration.ofDays(1);
    public static final long LAP_NS = MAX_SPAN.toNanos();

    private static final int EVENTS = 2 * CARDS;

    /** From one payment to the next. */
    public static final long STEP_NS = LAP_NS / EVENTS;

    /** Sixteen digits each, and far apart. */
    public final long[] cards = new long[EVENTS];

    /** The same as text, with one String for each card. */
    public final String[] cardTexts = new String[EVENTS];

    public final long[] cents = new long[EVENTS];

    public Fraud() {
        SplittableRandom random = new SplittableRandom(2);
        long[] numbers = random.longs(CARDS, 4_000_000_000_000_000L, 6_000_000_000_000_000L)
                .toArray();
        String[] texts = Arrays.stream(numbers).mapToObj(Long::toString).toArray(String[]::new);
        int[] payers = new int[EVENTS];
        for (int i = 0; i < EVENTS; i++) {
            if (i % 2 == 0) {
                payers[i] = i / 2;
            } else if (random.nextInt(5) == 0) {
                payers[i] = payers[i - 1 - random.nextInt(Math.min(i, 5000))];
            } else {
                payers[i] = random.nextInt(CARDS);
            }
            cards[i] = numbers[payers[i]];
            cardTexts[i] = texts[payers[i]];
            cents[i] = random.nextLong(100, 50_000);
        }
    }

    /** An answer's digest. Multiply it by {@link #weight} before adding it to a checksum. */
    public static long digest(long count, long sum, long max) {
        return count * 1_000_003 + sum * 31 + max;
    }

    /** It ties an answer to the card of the lap's payment that it is for. */
    public long weight(int payment) {
        return cards[payment] | 1;
    }

    @Override
    public int eventsPerLap() {
        return EVENTS;
    }

    @Override
    public long slowChecksum(int laps) {
        record Payment(long timeNs, long cents) {}
        Map<Long, List<Payment>> histories = new HashMap<>();
        long checksum = 0;
        for (long event = 0; event < (long) laps * EVENTS; event++) {
            int i = (int) (event % EVENTS);
            long nowNs = event * STEP_NS;
            List<Payment> history = histories.computeIfAbsent(cards[i], card -> new ArrayList<>());
            history.add(new Payment(nowNs, cents[i]));
            long count = 0;
            long sum = 0;
            long max = 0;
            for (Payment payment : history) {
                long ageNs = nowNs - payment.timeNs;
                count += ageNs <= COUNT_SPAN.toNanos() ? 1 : 0;
                sum += ageNs <= SUM_SPAN.toNanos() ? payment.cents : 0;
                max = ageNs <= MAX_SPAN.toNanos() ? Math.max(max, payment.cents) : max;
            }
            checksum += weight(i) * digest(count, sum, max);
        }
        return checksum;
    }
}
