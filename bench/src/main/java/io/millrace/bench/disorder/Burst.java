package io.millrace.bench.disorder;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One key's rows in order of arrival. They span the same 100 seconds however many they are, so ten times the rows are ten times as many in every
 * span and behind every straggler. Immutable; any thread may read it.
 */
public record Burst(List<Burst.Tick> ticks) {
    static final Duration SPAN = Duration.ofSeconds(100);

    /** Rows come in threes that are this far apart, and the threes are much further apart. */
    static final Duration NEIGHBOURS = Duration.ofNanos(80_000);

    private static final int STRAGGLER_EVERY = 100;

    /**
     * One row.
     *
     * @param offsetNs from the start of the burst; no two rows have the same
     * @param isSecond it goes to the second input, where there are two
     * @param isChecked it is among the 200 rows whose answers the reference works out where each costs it a scan. Stragglers are among them.
     */
    record Tick(long offsetNs, long value, boolean isSecond, boolean isChecked) {}

    /** How rows come. */
    enum Order {
        SHUFFLED,
        /** Two feeds take turns, and the second is a tenth of the span behind. */
        ONE_FEED_LAGS,
        /** One row in a hundred is up to a fifth of the span behind. */
        STRAGGLERS
    }

    static Burst of(Order order, int rows, long seed) {
        Random random = new Random(seed);
        List<Integer> places = new ArrayList<>(IntStream.range(0, rows).boxed().toList());
        if (order == Order.SHUFFLED) {
            Collections.shuffle(places, random);
        }
        long stepNs = SPAN.toNanos() / rows;
        long neighboursNs = NEIGHBOURS.toNanos();
        List<Tick> ticks = new ArrayList<>();
        for (int i = 0; i < rows; i++) {
            int place = places.get(i);
            boolean isSecond = place % 2 == 1;
            long offsetNs = switch (order) {
                case SHUFFLED -> (place - place % 3) * stepNs + place % 3 * neighboursNs;
                case ONE_FEED_LAGS -> (isSecond ? place : place + rows / 20 * 2L) * stepNs;
                case STRAGGLERS ->
                    i % STRAGGLER_EVERY == 0
                            ? Math.max(0, place - random.nextInt(rows / 5)) * stepNs + i
                            : place * stepNs;
            };
            ticks.add(new Tick(offsetNs, random.nextInt(rows), isSecond, i % (rows / 100) < 2));
        }
        return new Burst(List.copyOf(ticks));
    }
}
