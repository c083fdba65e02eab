package io.millrace.cli.internal;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Seeded choices. {@code -Dseed=N} gives others. */
final class Dice {
    static final long SEED = Long.getLong("seed", 20131007);

    private final SplittableRandom random;

    /** Each name has a sequence of its own, so that a test repeats when it is run alone. */
    Dice(String name) {
        random = new SplittableRandom(SEED * 1_000_003 + name.hashCode());
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T among(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return among(List.of(choices));
    }

    int pick(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    <T> List<T> several(int least, int most, IntFunction<T> make) {
        return IntStream.range(0, between(least, most)).mapToObj(make).toList();
    }
}
