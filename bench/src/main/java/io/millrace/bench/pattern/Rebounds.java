package io.millrace.bench.pattern;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Prices that walk at random, among which a ticker falls three times or more and then rises. */
public final class Rebounds extends PatternEvents {
    public static final String NAME = "rebounds";
    public static final int LEAST_FALLS = 3;

    private static final int TICKERS = 3000;

    Rebounds() {
        super(1);
        SplittableRandom random = new SplittableRandom(22);
        String[] tickers = Stream.generate(
                        () -> random.ints(random.nextInt(1, 6), 'A', 'Z' + 1).toArray())
                .map(letters -> new String(letters, 0, letters.length))
                .distinct()
                .limit(TICKERS)
                .toArray(String[]::new);
        long[] prices = random.longs(TICKERS, 1000, 50_000).toArray();
        for (int i = 0; i < EVENTS_PER_LAP; i++) {
            int ticker = random.nextInt(TICKERS);
            prices[ticker] += random.nextInt(-5, 6);
            keys[i] = tickers[ticker];
            cents[i] = prices[ticker];
        }
    }

    @Override
    int repeatsOfMatchAt(List<KeysEvent> rows, int start) {
        int end = start + 1;
        while (end < rows.size() && rows.get(end).cents() < rows.get(end - 1).cents()) {
            end++;
        }
        int falls = end - start - 1;
        return falls >= LEAST_FALLS
                        && end < rows.size()
                        && rows.get(end).cents() > rows.get(end - 1).cents()
                ? falls
                : 0;
    }

    @Override
    int rowsBeforeRepeats() {
        return 1;
    }
}
