package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.sliding;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Window;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds windows that fire again, and those in a time zone, to a list of every window, for each partition count. */
class GridReferenceTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");
    private static final long IDLE_AFTER_S = 5;

    private record Span(long start, long end) {}

    private record Group(Span span, String card) {}

    private final List<String> expected = new ArrayList<>();
    private final List<Long> expectedLate = new ArrayList<>();

    /** In order of their first rows. */
    private final Map<Group, List<Payment>> groups = new LinkedHashMap<>();

    private List<Payment> payments = List.of();
    private long[] pauses = {};
    private long disorder;
    private long lateness;
    private int firedAgain;

    static Stream<Arguments> slidesAndLatenesses() {
        return Stream.of(25, 40, 45).flatMap(slide -> Stream.of(0, 20).map(late -> Arguments.of(slide, late)));
    }

    static IntStream seeds() {
        return IntStream.range(0, 12);
    }

    @ParameterizedTest
    @MethodSource("slidesAndLatenesses")
    void slidingWindowsStretchWhereNewYorksClocksGoBack(long slideMinutes, long latenessMinutes) {
        assertEveryRunMatches(across(Instant.parse("2024-11-03T06:00:00Z"), slideMinutes, latenessMinutes), false);
    }

    /** Several of a key's windows end at the change, and every partition count must merge them alike. */
    @ParameterizedTest
    @MethodSource("slidesAndLatenesses")
    void everyPartitionCountAgreesWhereNewYorksClocksGoForward(long slideMinutes, long latenessMinutes) {
        Window window = across(Instant.parse("2024-03-10T07:00:00Z"), slideMinutes, latenessMinutes);

        List<String> inline = run(window, false, Mode.INLINE, 1);

        assertThat(inline).containsExactlyInAnyOrderElementsOf(expected);
        assertStagedRunsGive(inline, window, false);
    }

    private Window across(Instant change, long slideMinutes, long latenessMinutes) {
        Random random = new Random(change.getEpochSecond() + slideMinutes + latenessMinutes);
        List<Payment> inMinutes = Payment.stream(random, 500, 40);
        long first = change.getEpochSecond() - 60 * inMinutes.get(250).second();
        payments = inMinutes.stream()
                .map(row -> new Payment(
                        row.arrival(), first + 60 * row.second(), row.card(), row.amount(), row.score(), row.shop()))
                .toList();
        pauses = new long[payments.size()];
        disorder = 60L * random.nextInt(6);
        lateness = 60 * latenessMinutes;
        long slide = 60 * slideMinutes;
        long middle = change.getEpochSecond() / slide;

        replay(LongStream.range(middle - 60, middle + 60)
                .mapToObj(n -> new Span(whenNewYorkReaches(n * slide), whenNewYorkReaches(n * slide + 7200)))
                .toList());

        return sliding(ofMinutes(120), ofMinutes(slideMinutes)).inZone(NEW_YORK);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rowsWithinTheLatenessFireTheirWindowsAgain(int seed) {
        Random random = new Random(seed);
        boolean idles = seed % 4 >= 2;
        payments = Payment.stream(random, 300, 8);
        pauses = random.longs(payments.size(), -150, 14)
                .map(pause -> idles ? Math.max(0, pause) : 0)
                .toArray();
        disorder = random.nextInt(2);
        lateness = 1 + random.nextInt(8);
        long slide = 2 + random.nextInt(4);
        long size = seed % 2 == 0 ? slide : slide + 1 + random.nextInt(9);

        replay(LongStream.range(-100, 400)
                .mapToObj(n -> new Span(n * slide, n * slide + size))
                .toList());

        assertThat(firedAgain).isPositive();
        assertEveryRunMatches(sliding(ofSeconds(size), ofSeconds(slide)), idles);
    }

    /** A skipped time is reached at the change, and a repeated one the first time round. */
    private static long whenNewYorkReaches(long wallSecond) {
        LocalDateTime wall = LocalDateTime.ofEpochSecond(wallSecond, 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = NEW_YORK.getRules().getTransition(wall);
        return change != null && change.isGap()
                ? change.toEpochSecond()
                : wall.atZone(NEW_YORK).withEarlierOffsetAtOverlap().toEpochSecond();
    }

    private void replay(List<Span> spans) {
        ReferenceWatermark time = new ReferenceWatermark(1, disorder, IDLE_AFTER_S);
        for (Payment payment : payments) {
            long before = time.reached();
            time.afterPause(pauses[payment.arrival()]);
            long watermark = time.reached();
            fireBetween(before, watermark);
            take(payment, spans, watermark);
            time.afterRow(0, payment.second());
            fireBetween(watermark, time.reached());
        }
        fireBetween(time.reached(), Long.MAX_VALUE);
    }

    private void take(Payment payment, List<Span> spans, long watermark) {
        List<Span> takers = spans.stream()
                .filter(span -> span.start <= payment.second()
                        && payment.second() < span.end
                        && span.end + lateness > watermark)
                .toList();
        if (takers.isEmpty()) {
            expectedLate.add(payment.second());
        }
        for (Span span : takers) {
            Group group = new Group(span, payment.card());
            groups.computeIfAbsent(group, absent -> new ArrayList<>()).add(payment);
            if (span.end <= watermark) {
                fire(group);
                firedAgain++;
            }
        }
    }

    private void fireBetween(long from, long to) {
        groups.keySet().stream()
                .filter(group -> group.span.end > from && group.span.end <= to)
                .sorted(Comparator.comparingLong(group -> group.span.end))
                .forEach(this::fire);
    }

    private void fire(Group group) {
        List<Payment> rows = groups.get(group);
        expected.add(group.card + " " + group.span.start + " " + group.span.end + " " + rows.size() + " "
                + rows.stream()
                        .map(Payment::amount)
                        .filter(Objects::nonNull)
                        .reduce(Long::sum)
                        .orElse(null));
    }

    private void assertEveryRunMatches(Window window, boolean idles) {
        assertThat(run(window, idles, Mode.INLINE, 1)).containsExactlyElementsOf(expected);
        assertStagedRunsGive(expected, window, idles);
    }

    private void assertStagedRunsGive(List<String> lines, Window window, boolean idles) {
        assertThat(run(window, idles, Mode.STAGED, 1)).as("staged").isEqualTo(lines);
        assertThat(run(window, idles, Mode.STAGED_TINY_RING, 2))
                .as("2 partitions")
                .isEqualTo(lines);
        assertThat(run(window, idles, Mode.STAGED, 8)).as("8 partitions").isEqualTo(lines);
    }

    private List<String> run(Window window, boolean idles, Mode mode, int partitions) {
        Pipeline pipeline = Pipeline.named("grid");
        Collected out = new Collected();
        Collected late = new Collected();
        // Gaps of more than half an hour are no wild times here.
        EventTime time = EventTime.of("ts").outOfOrderBy(ofSeconds(disorder)).maxSkew(ofDays(1));
        RowStream in = pipeline.input("in", Payment.SCHEMA, idles ? time.idleAfter(ofSeconds(IDLE_AFTER_S)) : time);
        MovedClock clock = new MovedClock(in);
        in.keyBy("card")
                .partitions(partitions)
                .window(window)
                .allowedLateness(ofSeconds(lateness))
                .lateRowsTo(late)
                .aggregate(count(), sum("amount"))
                .to(out);
        try (Job job = clock.start(pipeline, mode)) {
            Publisher publisher = job.publisher("in");
            for (Payment payment : payments) {
                clock.advance(job, pauses[payment.arrival()]);
                payment.publishTo(publisher);
            }
        }
        assertThat(late.column("ts"))
                .as("late rows of %s, %d partitions", mode, partitions)
                .isEqualTo(expectedLate.stream().map(Instant::ofEpochSecond).toList());
        return out.lines();
    }
}
