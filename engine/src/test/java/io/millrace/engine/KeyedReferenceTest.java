package io.millrace.engine;

import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Reducer;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the keyed operators and every aggregate to slow, obvious references, in every mode and over 1, 2 and 8 partitions. */
class KeyedReferenceTest {
    private static final Schema TRAIL = Schema.builder().string("trail").build();
    private static final StringField TEXT = TRAIL.stringField("trail");
    private static final Reducer APPEND = (previous, row, next) ->
            next.set(TEXT, (previous == null ? "" : previous.get(TEXT)) + " " + row.value(Payment.AMOUNT));

    private final Pipeline pipeline = Pipeline.named("reference");
    private final Collected out = new Collected();
    private final List<List<Object>> expected = new ArrayList<>();

    static IntStream seeds() {
        return IntStream.range(0, 36);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void lookBacksOverSeveralSpans(int seed) {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, 400, 1 + random.nextInt(4));
        long shorter = random.nextInt(6);
        long longer = 10 + random.nextInt(60);
        int rows = 1 + random.nextInt(30);
        long disorder = random.nextInt(4);
        long lateness = random.nextInt(15);
        List<Payment> kept = new ArrayList<>();
        for (Payment payment : payments) {
            if (payment.second() >= payment.watermarkBefore(payments, disorder) - lateness) {
                kept.add(payment);
                List<Payment> ofCard = kept.stream().filter(payment::sameCard).toList();
                expected.add(Stream.of(
                                between(ofCard, payment.second() - shorter, payment.second() + 1),
                                between(ofCard, payment.second() - longer, payment.second() + 1),
                                ofCard.subList(Math.max(0, ofCard.size() - rows), ofCard.size()))
                        .flatMap(span -> Summary.of(span).stream())
                        .toList());
            }
        }

        keyed(seed, disorder)
                .lookBack()
                .allowedLateness(ofSeconds(lateness))
                .aggregate(Stream.of(
                                Summary.aggregates().map(each -> each.over(ofSeconds(shorter))),
                                Summary.aggregates().map(each -> each.over(ofSeconds(longer))),
                                Summary.aggregates().map(each -> each.overRows(rows)))
                        .flatMap(span -> span)
                        .toArray(Aggregate[]::new))
                .to(out);

        assertThat(Payment.run(pipeline, payments, seed).input("in").late()).isEqualTo(payments.size() - kept.size());
        Summary.assertEndsOf(out, expected);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void runningResultsWithATimeToLive(int seed) {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, 300, 4);
        long ttl = 2 + random.nextInt(20);
        long disorder = random.nextInt(8);
        Collected folded = new Collected();
        List<List<Object>> trails = new ArrayList<>();
        Map<String, List<Payment>> alive = new HashMap<>();
        for (Payment payment : payments) {
            List<Payment> ofCard = alive.computeIfAbsent(payment.card(), card -> new ArrayList<>());
            long now = Math.max(payment.second(), payment.watermarkBefore(payments, disorder));
            if (ofCard.stream().allMatch(earlier -> earlier.second() + ttl < now)) {
                ofCard.clear();
            }
            ofCard.add(payment);
            expected.add(Summary.of(ofCard));
            trails.add(Arrays.asList(payment.card(), trail(ofCard)));
        }

        KeyedStream cards = keyed(seed, disorder).stateTtl(ofSeconds(ttl));
        cards.aggregate(Summary.aggregates().toArray(Aggregate[]::new)).to(out);
        cards.reduce(TRAIL, APPEND).to(folded);
        Payment.run(pipeline, payments, seed);

        Summary.assertEndsOf(out, expected);
        assertThat(folded.values()).isEqualTo(trails);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void windowsOfEveryKindAggregateReduceAndApply(int seed) {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, 300, 4);
        long size = 2 + random.nextInt(15);
        long slide = seed % 4 == 0 ? size : 1 + random.nextInt(5);
        Window window = List.of(
                        sliding(ofSeconds(size), ofSeconds(slide)), session(ofSeconds(slide)), Windows.counting(size))
                .get(Math.max(0, seed % 4 - 1));
        List<List<Payment>> groups = switch (seed % 4) {
            case 2 -> sessions(payments, slide);
            case 3 -> counted(payments, size);
            default -> grid(payments, size, slide);
        };
        Collected folded = new Collected();
        Collected applied = new Collected();

        WindowedStream windows = keyed(seed, 30).window(window);
        windows.aggregate(Summary.aggregates().toArray(Aggregate[]::new)).to(out);
        windows.reduce(TRAIL, APPEND).to(folded);
        windows.apply(
                        TRAIL,
                        (startNs, endNs, rows, results) -> results.add()
                                .set(
                                        TEXT,
                                        rows.stream()
                                                .map(row -> " " + row.value(Payment.AMOUNT))
                                                .collect(Collectors.joining())))
                .to(applied);
        Payment.run(pipeline, payments, seed);

        Summary.assertEndsOf(out, groups.stream().map(Summary::of).toList());
        assertThat(folded.column("trail"))
                .isEqualTo(groups.stream().map(KeyedReferenceTest::trail).toList());
        assertThat(applied.column("trail"))
                .isEqualTo(groups.stream().map(rows -> trail(byTime(rows))).toList());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void deduplication(int seed) {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, 400, 6);
        long span = random.nextInt(8);
        long disorder = random.nextInt(6);
        List<Payment> passed = new ArrayList<>();
        List<Payment> late = new ArrayList<>();
        for (Payment payment : payments) {
            if (payment.second() < payment.watermarkBefore(payments, disorder) - span) {
                late.add(payment);
            } else if (passed.stream()
                    .noneMatch(
                            other -> other.sameCard(payment) && Math.abs(other.second() - payment.second()) <= span)) {
                passed.add(payment);
            }
        }
        Collected lateRows = new Collected();

        keyed(seed, disorder).deduplicate(ofSeconds(span), lateRows).to(out);
        Payment.run(pipeline, payments, seed);

        assertThat(out.column("score"))
                .isNotEmpty()
                .isEqualTo(passed.stream().map(Payment::score).toList());
        assertThat(lateRows.column("score"))
                .isEqualTo(late.stream().map(Payment::score).toList());
    }

    private KeyedStream keyed(int seed, long disorder) {
        return Payment.input(pipeline, "in", disorder).keyBy("card").partitions(Payment.partitions(seed));
    }

    private static String trail(List<Payment> rows) {
        return rows.stream().map(row -> " " + row.amount()).collect(Collectors.joining());
    }

    private static List<Payment> between(List<Payment> rows, long start, long end) {
        return rows.stream()
                .filter(row -> row.second() >= start && row.second() < end)
                .toList();
    }

    private static List<Payment> byTime(List<Payment> rows) {
        return rows.stream().sorted(Comparator.comparingLong(Payment::second)).toList();
    }

    private static Collection<List<Payment>> byCard(List<Payment> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(
                        row -> String.valueOf(row.card()), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private static List<List<Payment>> grid(List<Payment> payments, long size, long slide) {
        return LongStream.range(-100, 1500)
                .filter(start -> start % slide == 0)
                .boxed()
                .flatMap(start -> byCard(between(payments, start, start + size)).stream())
                .toList();
    }

    private static List<List<Payment>> sessions(List<Payment> payments, long gap) {
        List<List<Payment>> sessions = new ArrayList<>();
        for (List<Payment> ofCard : byCard(payments)) {
            long last = Payment.NO_WATERMARK;
            for (Payment payment : byTime(ofCard)) {
                if (payment.second() - last >= gap) {
                    sessions.add(new ArrayList<>());
                }
                sessions.get(sessions.size() - 1).add(payment);
                last = payment.second();
            }
        }
        sessions.forEach(rows -> rows.sort(Comparator.comparingInt(Payment::arrival)));
        sessions.sort(Comparator.<List<Payment>>comparingLong(
                        rows -> byTime(rows).get(rows.size() - 1).second())
                .thenComparingInt(rows -> rows.get(0).arrival()));
        return sessions;
    }

    private static List<List<Payment>> counted(List<Payment> payments, long size) {
        Map<String, List<Payment>> open = new HashMap<>();
        List<List<Payment>> full = new ArrayList<>();
        for (Payment payment : payments) {
            open.computeIfAbsent(payment.card(), card -> new ArrayList<>()).add(payment);
            if (open.get(payment.card()).size() == size) {
                full.add(open.remove(payment.card()));
            }
        }
        return full;
    }
}
