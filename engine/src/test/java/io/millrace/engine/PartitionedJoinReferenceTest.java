package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the timed joins' rows to nested loops, with inputs that go idle. The docs promise of the order of results that leave together
 * only that it is always the same, so there the runs are held to each other.
 */
class PartitionedJoinReferenceTest {
    private static final long DISORDER_S = 3;
    private static final long IDLE_AFTER_S = 5;
    private static final int LEFT = 0;
    private static final int RIGHT = 1;

    /** The clock moves by {@code pause} before the row. */
    private record Event(long id, int side, long second, String key, long pause) {
        boolean sameKey(Event other) {
            return key != null && key.equals(other.key);
        }
    }

    private final List<Event> events = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final List<Long> expectedLate = new ArrayList<>();
    private boolean idles;
    private boolean keepsUnmatched;
    private long lateness;

    static IntStream seeds() {
        return IntStream.range(0, 12);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void intervalJoinsMatch(int seed) {
        Random random = generate(seed);
        long from = random.nextInt(-8, 3);
        long to = from + 2 + random.nextInt(8);
        List<Event> inTime = new ArrayList<>();
        ReferenceWatermark time = newWatermark();
        for (Event event : events) {
            time.afterPause(event.pause);
            admit(event, time, inTime);
            time.afterRow(event.side, event.second);
        }
        for (Event left : side(LEFT, inTime)) {
            List<Event> matches = side(RIGHT, inTime).stream()
                    .filter(right -> left.sameKey(right)
                            && right.second >= left.second + from
                            && right.second <= left.second + to)
                    .toList();
            matches.forEach(right -> expected.add(left.id + "-" + right.id));
            if (matches.isEmpty() && keepsUnmatched) {
                expected.add(left.id + "-null");
            }
        }

        assertEveryRunMatches((left, right) -> left.intervalJoin(right, ofSeconds(from), ofSeconds(to)));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void asOfJoinsMatch(int seed) {
        generate(seed);
        List<Event> held = new ArrayList<>();
        ReferenceWatermark time = newWatermark();
        for (Event event : events) {
            time.afterPause(event.pause);
            answerBefore(Math.max(time.of(RIGHT), time.reached()) - lateness, held);
            admit(event, time, held);
            time.afterRow(event.side, event.second);
            answerBefore(Math.max(time.of(RIGHT), time.reached()) - lateness, held);
        }
        answerBefore(Long.MAX_VALUE, held);

        assertEveryRunMatches(KeyedStream::asOfJoin);
    }

    /** An answer is final, so it sees only the right rows that have come by then. */
    private void answerBefore(long second, List<Event> held) {
        for (Event left : side(LEFT, held)) {
            if (left.second < second) {
                held.remove(left);
                Optional<Event> match = side(RIGHT, held).stream()
                        .filter(right -> left.sameKey(right) && right.second <= left.second)
                        .max(Comparator.comparingLong(Event::second).thenComparingLong(Event::id));
                if (match.isPresent() || keepsUnmatched) {
                    expected.add(left.id + "-" + match.map(Event::id).orElse(null));
                }
            }
        }
    }

    /** The sides take turns at being nearly silent, so that each goes idle alone as well as with the other. */
    private Random generate(int seed) {
        Random random = new Random(seed);
        idles = seed % 3 != 0;
        keepsUnmatched = seed % 4 != 0;
        lateness = seed % 2 * 3L;
        long now = -20;
        for (int id = 0; id < 300; id++) {
            now += random.nextInt(60) == 0 ? 15 : random.nextInt(2);
            events.add(new Event(
                    id,
                    random.nextInt(20) < new int[] {10, 1, 10, 19}[id / 30 % 4] ? LEFT : RIGHT,
                    now - random.nextInt(1 + random.nextInt(16)),
                    random.nextInt(8) == 0 ? null : "k" + random.nextInt(6),
                    idles && random.nextInt(12) == 0 ? 1 + random.nextInt(8) : 0));
        }
        return random;
    }

    private ReferenceWatermark newWatermark() {
        return new ReferenceWatermark(2, DISORDER_S, IDLE_AFTER_S);
    }

    private void admit(Event event, ReferenceWatermark time, List<Event> inTime) {
        if (event.second < time.reached() - lateness) {
            expectedLate.add(event.id);
        } else {
            inTime.add(event);
        }
    }

    private static List<Event> side(int side, List<Event> rows) {
        return rows.stream().filter(event -> event.side == side).toList();
    }

    private void assertEveryRunMatches(BiFunction<KeyedStream, KeyedStream, TimedJoin<?>> kind) {
        List<String> inline = run(kind, Mode.INLINE, 1);
        assertThat(inline.stream().sorted().toList())
                .isNotEmpty()
                .containsExactlyElementsOf(expected.stream().sorted().toList());
        assertThat(run(kind, Mode.STAGED, 1)).as("staged").isEqualTo(inline);
        assertThat(run(kind, Mode.STAGED_TINY_RING, 2)).as("2 partitions").isEqualTo(inline);
        assertThat(run(kind, Mode.STAGED, 8)).as("8 partitions").isEqualTo(inline);
    }

    private List<String> run(BiFunction<KeyedStream, KeyedStream, TimedJoin<?>> kind, Mode mode, int partitions) {
        Pipeline pipeline = Pipeline.named("join");
        Collected out = new Collected();
        List<Collected> late = List.of(new Collected(), new Collected());
        EventTime time = Payment.TIME.outOfOrderBy(ofSeconds(DISORDER_S));
        time = idles ? time.idleAfter(ofSeconds(IDLE_AFTER_S)) : time;
        RowStream left = pipeline.input("left", Events.SCHEMA, time);
        RowStream right = pipeline.input("right", Events.SCHEMA, time);
        MovedClock clock = new MovedClock(left);
        TimedJoin<?> join = kind.apply(left.keyBy("key").partitions(partitions), right.keyBy("key"))
                .allowedLateness(ofSeconds(lateness))
                .lateRowsTo(late.get(LEFT), late.get(RIGHT));
        (keepsUnmatched ? join.keepUnmatched() : join).combine().to(out);
        try (Job job = clock.start(pipeline, mode)) {
            List<Publisher> sides = List.of(job.publisher("left"), job.publisher("right"));
            for (Event event : events) {
                clock.advance(job, event.pause);
                Events.publishValues(sides.get(event.side), Instant.ofEpochSecond(event.second), event.key, event.id);
            }
        }
        for (int side : List.of(LEFT, RIGHT)) {
            assertThat(late.get(side).column("value"))
                    .as("late rows of %s, %d partitions", mode, partitions)
                    .isEqualTo(side(side, events).stream()
                            .map(Event::id)
                            .filter(expectedLate::contains)
                            .toList());
        }
        return out.values().stream().map(row -> row.get(2) + "-" + row.get(5)).toList();
    }
}
