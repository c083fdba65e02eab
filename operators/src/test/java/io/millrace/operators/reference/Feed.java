package io.millrace.operators.reference;

import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Seeded inputs that begin before 1970 and end after it. Times are coarse, so that many tie or lie on a window's edge.
 *
 * @param isInOrder if not, rows lag by up to 15 seconds, a few are days ahead, and now and then a watermark falls
 */
record Feed(KeyShape shape, int keys, int rows, int seconds, boolean isInOrder, long seed) {
    static final long SECOND_NS = 1_000_000_000;
    static final long DAY_NS = 86_400 * SECOND_NS;

    /** By then every row's time is long past. */
    static final long AFTER_ALL_NS = 5 * DAY_NS;

    private static final long TICK_NS = SECOND_NS / 2;

    /** The seed also picks the number of keys, and whether the rows are in order. */
    static Feed small(KeyShape shape, int seed) {
        return new Feed(shape, List.of(3, 12, 70).get(seed % 3), 280, 45, seed % 5 == 4, seed);
    }

    /** So many rows for each key that they outgrow its short forms. */
    static Feed dense(KeyShape shape, int seed) {
        return new Feed(shape, 2, 700, 20, seed % 2 == 0, seed);
    }

    static Feed large(KeyShape shape, int seed) {
        return new Feed(shape, 30_000, 40_000, 18, false, seed);
    }

    List<Input> inputs(List<Side> sides) {
        Random random = new Random(seed * 31 + shape.toString().hashCode());
        List<List<Object>> pool = shape.keys(random, keys);
        List<Input> inputs = new ArrayList<>();
        long lastNowNs = 0;
        for (int serial = 0; serial < rows; serial++) {
            long nowNs = (2L * seconds * serial / rows - 30) * TICK_NS;
            for (Side side : sides) {
                if (nowNs != lastNowNs && random.nextInt(4) > 0) {
                    inputs.add(new Mark(side, isInOrder ? nowNs : nowNs - (random.nextInt(10) == 0 ? 8 : 2) * TICK_NS));
                }
            }
            lastNowNs = nowNs;
            inputs.add(new Event(
                    sides.get(random.nextInt(sides.size())),
                    isInOrder ? nowNs : nowNs - lagNs(random),
                    serial,
                    pool.get(random.nextInt(pool.size())),
                    Payload.any(random)));
        }
        return inputs;
    }

    private static long lagNs(Random random) {
        if (random.nextInt(200) == 0) {
            return -3 * DAY_NS;
        }
        return random.nextInt(random.nextInt(4) == 0 ? 31 : 3) * TICK_NS + (random.nextInt(8) == 0 ? 1 : 0);
    }
}
