package io.millrace.bench.everyday;

import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** One lap of a case's rows, made from a fixed seed. A key field that the case lacks has an empty array. Nothing changes them. */
final class Trades {
    static final int PRICE_SCALE = 4;
    static final long UNSCALED_ONE = 10_000;

    /** A whole number of every window, so that each lap fires as many. */
    private static final long LAP_NS = TimeUnit.MINUTES.toNanos(2);

    /** 2025-03-03T14:30:00Z. */
    private static final long FIRST_NS = TimeUnit.SECONDS.toNanos(1_741_012_200);

    /** From the start of the lap. Each is later than the one before. */
    final long[] offsetsNs;

    final String[] accounts;
    final String[] symbols;
    final long[] ids;

    /** Unscaled. */
    final long[] prices;

    /** One in a thousand is 0, which candles leave out. */
    final long[] sizes;

    Trades(Case of, int rows) {
        SplittableRandom random = new SplittableRandom(1);
        long stepNs = LAP_NS / rows;
        offsetsNs = new long[rows];
        for (int i = 0; i < rows; i++) {
            offsetsNs[i] = i * stepNs + random.nextLong(stepNs);
        }
        prices = random.longs(rows, 10 * UNSCALED_ONE, 500 * UNSCALED_ONE).toArray();
        sizes = random.longs(rows, 0, 1000).toArray();
        Keys last = of.keys().get(of.keys().size() - 1);
        accounts = of.kind() == Kind.TOTALS ? texts(of.keys().get(0), rows, random) : new String[0];
        symbols = of.kind() == Kind.WINDOWS ? new String[0] : texts(last, rows, random);
        ids = of.kind() == Kind.WINDOWS ? numbers(last, rows, random) : new long[0];
    }

    static long startNs(long lap) {
        return FIRST_NS + lap * LAP_NS;
    }

    int rows() {
        return offsetsNs.length;
    }

    private static String[] texts(Keys keys, int rows, SplittableRandom random) {
        String[] texts = keys.texts(random);
        return keys.draw(rows, random).mapToObj(index -> texts[index]).toArray(String[]::new);
    }

    private static long[] numbers(Keys keys, int rows, SplittableRandom random) {
        long[] numbers = keys.numbers(random);
        return keys.draw(rows, random).mapToLong(index -> numbers[index]).toArray();
    }
}
