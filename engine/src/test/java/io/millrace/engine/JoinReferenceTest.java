package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the timed joins to nested loops, on seeded streams with disorder, ties, NULL keys and gaps. */
class JoinReferenceTest {
    private static final long DISORDER_S = 4;

    private record Event(long id, boolean isLeft, long second, String key) {}

    private final Pipeline pipeline = Pipeline.named("reference");
    private final Collected out = new Collected();
    private final Collected perWindow = new Collected();
    private final List<Event> events = new ArrayList<>();
    private final List<Event> inTime = new ArrayList<>();

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void intervalJoinsMatch(int seed) {
        Random random = new Random(seed);
        long from = random.nextInt(-8, 5);
        long to = from + random.nextInt(9);
        long lateness = random.nextInt(2) * 3;
        boolean keyed = seed % 5 != 0;
        generate(random, 12, lateness);
        List<String> expected = new ArrayList<>();
        for (Event left : side(true)) {
            List<Event> matches = side(false).stream()
                    .filter(right -> (!keyed || sameKey(left, right))
                            && right.second >= left.second + from
                            && right.second <= left.second + to
                            && (left.id + right.id) % 3 != 0)
                    .toList();
            matches.forEach(right -> expected.add(left.id + "-" + right.id));
            if (matches.isEmpty() && seed % 2 == 0) {
                expected.add(left.id + "-null");
            }
        }
        IntervalJoin join = input("left", keyed)
                .intervalJoin(input("right", keyed), ofSeconds(from), ofSeconds(to))
                .allowedLateness(ofSeconds(lateness))
                .where((left, right) -> (left.get(Events.VALUE) + right.get(Events.VALUE)) % 3 != 0);
        assertGives(expected, seed % 2 == 0 ? join.keepUnmatched() : join, seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void asOfJoinsMatch(int seed) {
        Random random = new Random(seed);
        long lateness = random.nextInt(2) * 3;
        long ttl = seed % 3 == 0 ? random.nextInt(6) : 1000;
        boolean keyed = seed % 5 != 0;
        // A right row that is further out of order may come after a left row has had its answer.
        generate(random, DISORDER_S + lateness, lateness);
        List<String> expected = new ArrayList<>();
        for (Event left : side(true)) {
            Optional<Event> match = side(false).stream()
                    .filter(right -> (!keyed || sameKey(left, right))
                            && right.second <= left.second
                            && left.second - right.second <= ttl)
                    .max(Comparator.comparingLong(Event::second).thenComparingLong(Event::id));
            if (match.isPresent() || seed % 2 == 0) {
                expected.add(left.id + "-" + match.map(Event::id).orElse(null));
            }
        }
        AsOfJoin join = input("left", keyed).asOfJoin(input("right", keyed)).allowedLateness(ofSeconds(lateness));
        join = seed % 3 == 0 ? join.stateTtl(ofSeconds(ttl)) : join;
        assertGives(expected, seed % 2 == 0 ? join.keepUnmatched() : join, seed);
    }

    private KeyedStream input(String name, boolean keyed) {
        RowStream rows = pipeline.input(name, Events.SCHEMA, Payment.TIME.outOfOrderBy(ofSeconds(DISORDER_S)));
        return keyed ? rows.keyBy("key") : rows.keyBy();
    }

    /** Each side keeps its own pace, so that either may run ahead. */
    private void generate(Random random, long mostRightDisorder, long lateness) {
        long[] now = {-20, -20};
        for (int id = 0; id < 400; id++) {
            int side = random.nextInt(10) < (id / 50 % 2 == 0 ? 3 : 7) ? 0 : 1;
            now[side] += random.nextInt(60) == 0 ? 15 : random.nextInt(2);
            Event event = new Event(
                    id,
                    side == 0,
                    now[side] - random.nextLong(1 + random.nextLong(1 + (side == 0 ? 20 : mostRightDisorder))),
                    random.nextInt(8) == 0 ? null : "k" + random.nextInt(3));
            if (event.second >= Math.min(watermark(true), watermark(false)) - lateness) {
                inTime.add(event);
            }
            events.add(event);
        }
    }

    private long watermark(boolean ofLeft) {
        long[] seconds = events.stream()
                .filter(event -> event.isLeft == ofLeft)
                .mapToLong(Event::second)
                .toArray();
        return seconds.length < 2
                ? Integer.MIN_VALUE
                : LongStream.of(seconds).max().orElseThrow() - DISORDER_S;
    }

    private List<Event> side(boolean left) {
        return inTime.stream().filter(event -> event.isLeft == left).toList();
    }

    private static boolean sameKey(Event left, Event right) {
        return left.key != null && left.key.equals(right.key);
    }

    private void assertGives(List<String> expected, Join<?> join, int seed) {
        RowStream joined = join.combine();
        joined.to(out);
        joined.window(tumbling(ofSeconds(1))).aggregate(count()).to(perWindow);
        Job job = pipeline.start(Mode.values()[seed % Mode.values().length].options());
        try (job) {
            Publisher left = job.publisher("left");
            Publisher right = job.publisher("right");
            events.forEach(event -> Events.publishValues(
                    event.isLeft ? left : right, Instant.ofEpochSecond(event.second), event.key, event.id));
        }
        assertThat(out.values().stream()
                        .map(row -> row.get(2) + "-" + row.get(5))
                        .sorted())
                .isNotEmpty()
                .isEqualTo(expected.stream().sorted().toList());
        assertThat(job.metrics().inputs().stream().mapToLong(InputMetrics::late).sum())
                .isEqualTo(events.size() - inTime.size());
        assertThat(perWindow.column("count(*)").stream()
                        .mapToLong(Long.class::cast)
                        .sum())
                .as("no result is late for the next window")
                .isEqualTo(expected.size());
    }
}
