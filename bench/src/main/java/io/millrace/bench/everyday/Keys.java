package io.millrace.bench.everyday;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The values of one key field: what they look like, how many there are, and how often each comes. */
record Keys(Keys.Shape shape, int count, Keys.Skew skew) {
    /** What a key looks like. */
    enum Shape {
        TICKER("tickers"),
        CODE("codes of 12 to 16 bytes"),
        UUID("ids of 36 bytes"),
        CARD("cards of 16 digits"),
        COUNTRY("countries"),
        BIGINT("scattered BIGINTs");

        private final String label;

        Shape(String label) {
            this.label = label;
        }
    }

    /** Under Zipf's law, the nth key comes 1/n times as often as the first. */
    enum Skew {
        UNIFORM,
        ZIPF
    }

    Keys atMost(int most) {
        return new Keys(shape, Math.min(count, most), skew);
    }

    String[] texts(SplittableRandom random) {
        return Stream.generate(() -> text(random)).distinct().limit(count).toArray(String[]::new);
    }

    long[] numbers(SplittableRandom random) {
        return random.longs(0, Long.MAX_VALUE).distinct().limit(count).toArray();
    }

    /** For each of so many rows, the index of its key. */
    IntStream draw(int rows, SplittableRandom random) {
        if (skew == Skew.UNIFORM) {
            return random.ints(rows, 0, count);
        }
        double[] shares =
                IntStream.rangeClosed(1, count).mapToDouble(n -> 1.0 / n).toArray();
        for (int i = 1; i < count; i++) {
            shares[i] += shares[i - 1];
        }
        return random.doubles(rows, 0, shares[count - 1]).mapToInt(point -> {
            int found = Arrays.binarySearch(shares, point);
            return found < 0 ? -found - 1 : found;
        });
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%,d %s%s", count, shape.label, skew == Skew.ZIPF ? ", Zipf" : "");
    }

    private String text(SplittableRandom random) {
        return switch (shape) {
            case TICKER -> spell(random, random.nextInt(1, 6), 'A', 'Z');
            case CODE -> spell(random, 2, 'A', 'D') + spell(random, random.nextInt(10, 15), '0', '9');
            case UUID -> new UUID(random.nextLong(), random.nextLong()).toString();
            case CARD -> Long.toString(random.nextLong(4_000_000_000_000_000L, 6_000_000_000_000_000L));
            case COUNTRY -> spell(random, 2, 'A', 'Z');
            case BIGINT -> throw new IllegalStateException(this + " are not text: ask for their numbers");
        };
    }

    private static String spell(SplittableRandom random, int length, char first, char last) {
        return new String(random.ints(length, first, last + 1).toArray(), 0, length);
    }
}
