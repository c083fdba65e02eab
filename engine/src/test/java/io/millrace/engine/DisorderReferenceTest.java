package io.millrace.engine;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.firstValue;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.min;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Window;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds sliding windows, sessions and allowed lateness to slow, obvious references, on seeded streams with disorder, ties, NULLs and gaps. */
class DisorderReferenceTest {
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .int64("key")
            .int64("value")
            .string("note")
            .decimal("wide", 30, 0)
            .build();
    private static final long END = Long.MAX_VALUE / 2;

    private record Event(int arrival, long second, Long key, Long value, String note) {
        BigDecimal wide() {
            return value == null
                    ? null
                    : new BigDecimal(BigInteger.valueOf(value).shiftLeft(66));
        }
    }

    private final List<String> expected = new ArrayList<>();
    private final List<Event> kept = new ArrayList<>();
    private int late;

    @ParameterizedTest
    @MethodSource("seeds")
    void gridWindowsMatch(int seed) {
        Random random = new Random(seed);
        long slide = 1 + random.nextInt(5);
        long size = seed % 4 == 0 ? slide : 1 + random.nextInt(20);
        long offset = random.nextInt(-7, 8);
        long lateness = random.nextInt(2) * random.nextInt(12);
        long disorder = random.nextInt(6);
        List<Event> events = events(random);
        long watermark = -END;
        for (Event event : events) {
            long reached = watermark;
            List<Long> starts = LongStream.rangeClosed(event.second - size + 1, event.second)
                    .filter(start -> (start - offset) % slide == 0)
                    .boxed()
                    .toList();
            List<Long> taking = starts.stream()
                    .filter(start -> start + size + lateness > reached)
                    .toList();
            late += taking.isEmpty() && !starts.isEmpty() ? 1 : 0;
            kept.add(event);
            taking.stream()
                    .filter(start -> start + size <= reached)
                    .forEach(start -> expect(groups(start, start + size).get(event.key), start, start + size));
            watermark = watermarkAfter(event, events, disorder);
            fireGrid(reached, watermark, size, slide, offset);
        }
        fireGrid(watermark, END, size, slide, offset);
        assertSame(
                events,
                sliding(ofSeconds(size), ofSeconds(slide)).offsetBy(ofSeconds(offset)),
                disorder,
                lateness,
                seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sessionsMatch(int seed) {
        Random random = new Random(seed);
        long gap = 1 + random.nextInt(5);
        long lateness = random.nextInt(2) * random.nextInt(6);
        long disorder = random.nextInt(10);
        List<Event> events = events(random);
        long watermark = -END;
        for (Event event : events) {
            if (event.second < watermark - lateness) {
                late++;
            } else {
                kept.add(event);
            }
            watermark = watermarkAfter(event, events, disorder);
        }
        List<List<Event>> sessions = new ArrayList<>();
        for (List<Event> ofKey : groups(-END, END).values()) {
            long lastSecond = -END;
            for (Event event : byTime(ofKey)) {
                if (event.second - lastSecond >= gap) {
                    sessions.add(new ArrayList<>());
                }
                sessions.get(sessions.size() - 1).add(event);
                lastSecond = event.second;
            }
        }
        sessions.sort(Comparator.<List<Event>>comparingLong(rows -> rows.get(rows.size() - 1).second)
                .thenComparingInt(
                        rows -> rows.stream().mapToInt(Event::arrival).min().orElseThrow()));
        sessions.forEach(rows -> expect(rows, rows.get(0).second, rows.get(rows.size() - 1).second + gap));
        assertSame(events, session(ofSeconds(gap)), disorder, lateness, seed);
    }

    static IntStream seeds() {
        return IntStream.range(0, 120);
    }

    private static List<Event> events(Random random) {
        List<Event> events = new ArrayList<>();
        long now = -40;
        for (int i = 0; i < 250; i++) {
            now += random.nextInt(50) == 0 ? 30 : random.nextInt(2);
            events.add(new Event(
                    i,
                    now - random.nextInt(1 + random.nextInt(25)),
                    orNull(random, (long) random.nextInt(4)),
                    orNull(random, (long) random.nextInt(-99, 100)),
                    orNull(random, "n".repeat(random.nextInt(40)) + i)));
        }
        return events;
    }

    private static <T> T orNull(Random random, T value) {
        return random.nextInt(6) == 0 ? null : value;
    }

    private static long watermarkAfter(Event event, List<Event> events, long disorder) {
        return event.arrival == 0
                ? -END
                : events.subList(0, event.arrival + 1).stream()
                                .mapToLong(Event::second)
                                .max()
                                .orElseThrow()
                        - disorder;
    }

    private void fireGrid(long after, long upTo, long size, long slide, long offset) {
        for (long start = Math.max(after - size + 1, -200); start + size <= Math.min(upTo, 2000); start++) {
            long windowStart = start;
            if ((start - offset) % slide == 0) {
                groups(start, start + size).values().forEach(rows -> expect(rows, windowStart, windowStart + size));
            }
        }
    }

    private Map<Long, List<Event>> groups(long start, long end) {
        Map<Long, List<Event>> groups = new LinkedHashMap<>();
        kept.stream()
                .filter(event -> event.second >= start && event.second < end)
                .forEach(event -> groups.computeIfAbsent(event.key, key -> new ArrayList<>())
                        .add(event));
        return groups;
    }

    private static List<Event> byTime(List<Event> rows) {
        return rows.stream().sorted(Comparator.comparingLong(Event::second)).toList();
    }

    private void expect(List<Event> rows, long start, long end) {
        List<Event> ordered = byTime(rows);
        List<Event> valued = rows.stream()
                .filter(event -> event.value != null)
                .sorted(Comparator.comparing(Event::value))
                .toList();
        long sum = valued.stream().mapToLong(Event::value).sum();
        Event first = ordered.get(0);
        String numbers = valued.isEmpty()
                ? "null null null null"
                : sum + " " + (double) sum / valued.size() + " " + valued.get(0).value + " "
                        + valued.get(valued.size() - 1).wide();
        expected.add(first.key + " " + start + " " + end + " " + rows.size() + " " + numbers + " " + first.wide() + " "
                + first.note + " " + ordered.get(rows.size() - 1).note);
    }

    private void assertSame(List<Event> events, Window window, long disorder, long lateness, int seed) {
        Pipeline pipeline = Pipeline.named("reference");
        Collected out = new Collected();
        pipeline.input("in", SCHEMA, Payment.TIME.outOfOrderBy(ofSeconds(disorder)))
                .keyBy("key")
                .window(window)
                .allowedLateness(ofSeconds(lateness))
                .aggregate(
                        count(),
                        sum("value"),
                        avg("value"),
                        min("value"),
                        max("wide"),
                        firstValue("wide"),
                        firstValue("note"),
                        lastValue("note"))
                .to(out);
        Job job = pipeline.start(Mode.values()[seed % Mode.values().length].options());
        try (job) {
            Publisher in = job.publisher("in");
            events.forEach(event -> Events.publishValues(
                    in, Instant.ofEpochSecond(event.second), event.key, event.value, event.note, event.wide()));
        }
        assertThat(out.lines()).isNotEmpty().isEqualTo(expected);
        assertThat(job.metrics().input("in").late()).isEqualTo(late);
    }
}
