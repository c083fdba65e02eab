package io.millrace.bench.everyday;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** One lap of a case's rows, made from a fixed seed. A key field that the case lacks has an empty array. Nothing changes them. */
final class Trades {
    static final int PRICE_SCALE = 4;
    static final long UNSCALED_ONE = 10_000;

    /** A whole number of every window, so that each lap fires as many. */
    private static final long LAP_NS = TimeUnit.MINUTES.toNanos(2);

    static final int PAYMENT_LAPS_A_DAY = 4;

    /** One lap has too few rows for a million cards, so the cards come round again only after this many laps. */
    private static final int LAPS_OF_CARDS = PAYMENT_LAPS_A_DAY + 1;

    private static final int ROWS_A_CARD = 3;
    private static final Keys COUNTRIES = new Keys(Keys.Shape.COUNTRY, 30, Keys.Skew.ZIPF);

    /** 2025-03-03T14:30:00Z. */
    private static final long FIRST_NS = TimeUnit.SECONDS.toNanos(1_741_012_200);

    /** From the start of the lap. Each is later than the one before. */
    final long[] offsetsNs;

    final String[] accounts;
    final String[] symbols;
    final long[] ids;
    final String[] countries;

    /** In a join, four rows in five are quotes, whose price is their bid. */
    final boolean[] isQuote;

    /** Unscaled. */
    final long[] prices;

    /** One in a thousand is 0, which candles leave out. */
    final long[] sizes;

    /** No more cards than this have payments. */
    final int mostCards;

    private final String[][] cardsByLap;
    private final long lapNs;

    Trades(Case of, int rows) {
        boolean arePayments = of.kind().isOverPayments();
        lapNs = arePayments ? TimeUnit.DAYS.toNanos(1) / PAYMENT_LAPS_A_DAY : LAP_NS;
        SplittableRandom random = new SplittableRandom(1);
        long stepNs = lapNs / rows;
        offsetsNs = new long[rows];
        for (int i = 0; i < rows; i++) {
            offsetsNs[i] = i * stepNs + random.nextLong(stepNs);
        }
        prices = random.longs(rows, 10 * UNSCALED_ONE, 500 * UNSCALED_ONE).toArray();
        sizes = random.longs(rows, 0, 1000).toArray();
        Keys last = of.keys().get(of.keys().size() - 1);
        accounts = of.kind() == Kind.TOTALS ? texts(of.keys().get(0), rows, random) : new String[0];
        symbols = of.kind() == Kind.WINDOWS || arePayments ? new String[0] : texts(last, rows, random);
        ids = of.kind() == Kind.WINDOWS ? numbers(last, rows, random) : new long[0];
        countries = arePayments ? texts(COUNTRIES, rows, random) : new String[0];
        // Short laps get fewer cards, so that each still has a few rows.
        Keys cards = last.atMost(rows * LAPS_OF_CARDS / ROWS_A_CARD);
        mostCards = cards.count();
        cardsByLap = arePayments ? cards(cards, rows, random) : new String[0][];
        isQuote = new boolean[of.kind().isJoin() ? rows : 0];
        for (int i = 0; i < isQuote.length; i++) {
            isQuote[i] = random.nextInt(5) > 0;
        }
    }

    long startNs(long lap) {
        return FIRST_NS + lap * lapNs;
    }

    String[] cards(long lap) {
        return cardsByLap[(int) (lap % LAPS_OF_CARDS)];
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

    private static String[][] cards(Keys keys, int rows, SplittableRandom random) {
        String[] all = texts(keys, rows * LAPS_OF_CARDS, random);
        return IntStream.range(0, LAPS_OF_CARDS)
                .mapToObj(lap -> Arrays.copyOfRange(all, lap * rows, (lap + 1) * rows))
                .toArray(String[][]::new);
    }
}
