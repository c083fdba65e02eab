package io.millrace.bench.pattern;

import java.util.List;
import java.util.SplittableRandom;

/** Payments, among which some cards make three or more small ones and then a large one within ten minutes. */
public final class CardPayments extends PatternEvents {
    public static final String NAME = "card-testing";
    public static final long SMALL_CENTS = 200;
    public static final long LARGE_CENTS = 50_000;
    public static final int LEAST_TRIES = 3;
    public static final long WITHIN_MS = 600_000;

    private static final int CARDS = 100_000;
    /** 2.4 million payments a day. */
    private static final long STEP_MS = 36;

    private static final int EPISODES = 2000;
    /** Three minutes. */
    private static final int LONGEST_GAP_STEPS = 5000;

    CardPayments() {
        super(STEP_MS);
        SplittableRandom random = new SplittableRandom(22);
        String[] cards = random.longs(4_000_000_000_000_000L, 6_000_000_000_000_000L)
                .distinct()
                .limit(CARDS)
                .mapToObj(Long::toString)
                .toArray(String[]::new);
        for (int i = 0; i < EVENTS_PER_LAP; i++) {
            keys[i] = cards[random.nextInt(CARDS)];
            int kind = random.nextInt(20);
            cents[i] =
                    kind == 0 ? small(random) : kind == 1 ? large(random) : random.nextLong(SMALL_CENTS, LARGE_CENTS);
        }
        for (int episode = 0; episode < EPISODES; episode++) {
            String card = cards[random.nextInt(CARDS)];
            int tries = random.nextInt(2, 9);
            int at = random.nextInt(EVENTS_PER_LAP - tries * LONGEST_GAP_STEPS);
            for (int nth = 0; nth <= tries; nth++) {
                keys[at] = card;
                cents[at] = nth == tries && random.nextInt(4) > 0 ? large(random) : small(random);
                at += random.nextInt(1, LONGEST_GAP_STEPS);
            }
        }
    }

    @Override
    int repeatsOfMatchAt(List<KeysEvent> rows, int start) {
        int end = start;
        while (end < rows.size() && rows.get(end).cents() < SMALL_CENTS) {
            end++;
        }
        boolean matches = end - start >= LEAST_TRIES
                && end < rows.size()
                && rows.get(end).cents() > LARGE_CENTS
                && rows.get(end).timeMs() - rows.get(start).timeMs() < WITHIN_MS;
        return matches ? end - start : 0;
    }

    @Override
    int rowsBeforeRepeats() {
        return 0;
    }

    private static long small(SplittableRandom random) {
        return random.nextLong(1, SMALL_CENTS);
    }

    private static long large(SplittableRandom random) {
        return random.nextLong(LARGE_CENTS + 1, 10 * LARGE_CENTS);
    }
}
