package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.countDistinct;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.sum;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.KeyContext;
import io.millrace.operators.ListState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds global and count windows, row look-backs and keyed functions to a list of each key's rows, with bad rows and a time to live. */
class KeyLifeReferenceTest {
    private static final Schema TEXT = Schema.builder().string("text").build();
    private static final StringField LINE = TEXT.stringField("text");
    private static final State<ListState> SEEN = State.list("seen", Payment.SCHEMA);
    private static final long FOR_EVER = 1_000_000;

    /** The other shops are written as numbers, so this one is bad for a sum. */
    private static final String JUNK = "junk";

    private final Pipeline pipeline = Pipeline.named("life").onBadRow(FailurePolicy.drop());
    private final Collected out = new Collected();
    private final List<String> expected = new ArrayList<>();
    private List<Payment> payments = List.of();
    private long disorder;
    private long ttl;
    private long bad;

    static IntStream seeds() {
        return IntStream.range(0, 18);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aGlobalWindowFiresAtTheRowThatMeetsItsTrigger(int seed) {
        Window window = Windows.global(result -> {
            LongField rows = result.longField("rows");
            LongField total = result.longField("total");
            return row -> {
                if (row.getOr(total, 0) % 11 == 5) {
                    throw new IllegalStateException("unlucky");
                }
                return row.getOr(total, 0) >= 25 || row.get(rows) >= 6;
            };
        });
        aggregate(keys(seed, seed % 2 == 0).window(window));

        replay(
                rows -> isJunk(rows) || total(rows) % 11 == 5,
                rows -> fireIf(total(rows) >= 25 || rows.size() >= 6, rows));

        assertMatches(seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aCountWindowLosesTheRemainderOfAnExpiredKey(int seed) {
        int size = 2 + seed % 4;
        aggregate(keys(seed, true).window(Windows.counting(size)));

        replay(KeyLifeReferenceTest::isJunk, rows -> fireIf(rows.size() == size, rows));

        assertMatches(seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLookBackOverRowsStartsAfreshForAnExpiredKey(int seed) {
        int span = 2 + seed % 5;
        keys(seed, true)
                .lookBack()
                .aggregate(
                        count().overRows(9),
                        max("amount").overRows(span),
                        countDistinct("amount").overRows(span),
                        sum("shop").overRows(3))
                .to(out);

        replay(KeyLifeReferenceTest::isJunk, rows -> {
            Payment row = rows.get(rows.size() - 1);
            List<Long> amounts = amounts(last(span, rows));
            expected.add(row.second() + " " + row.card() + " " + row.amount() + " " + row.score() + " " + row.shop()
                    + " " + last(9, rows).size()
                    + " " + amounts.stream().max(Long::compare).orElse(null)
                    + " " + amounts.stream().distinct().count()
                    + " " + shops(last(3, rows)));
            return rows;
        });

        assertMatches(seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aKeyedFunctionFindsAnExpiredKeyEmpty(int seed) {
        keys(seed, true).process(TEXT, KeyLifeReferenceTest::remember, SEEN).to(out);

        replay(KeyLifeReferenceTest::isJunk, rows -> {
            expected.add(rows.get(0).card() + " "
                    + rows.stream().map(Payment::amount).toList());
            return rows;
        });

        assertMatches(seed);
    }

    private static void remember(Row row, KeyContext key, RowEmitter results) {
        ListState seen = key.state(SEEN);
        seen.add(row);
        results.add()
                .set(
                        LINE,
                        row.value(Payment.CARD) + " "
                                + IntStream.range(0, seen.size())
                                        .mapToObj(i -> seen.get(i).value(Payment.AMOUNT))
                                        .toList());
        if (JUNK.equals(row.value(Payment.SHOP))) {
            throw new IllegalStateException(JUNK);
        }
    }

    private KeyedStream keys(int seed, boolean expire) {
        Random random = new Random(seed);
        payments = Payment.stream(random, 400, 5).stream()
                .map(row -> new Payment(
                        row.arrival(),
                        row.second(),
                        row.card(),
                        row.amount(),
                        row.score(),
                        random.nextInt(8) == 0 ? JUNK : String.valueOf(random.nextInt(50))))
                .toList();
        disorder = random.nextInt(12);
        ttl = expire ? 2 + random.nextInt(10) : FOR_EVER;
        KeyedStream keys = Payment.input(pipeline, "in", disorder).keyBy("card").partitions(Payment.partitions(seed));
        return expire ? keys.stateTtl(ofSeconds(ttl)) : keys;
    }

    private void aggregate(WindowedStream window) {
        window.aggregate(count().as("rows"), sum("amount").as("total"), sum("shop"))
                .to(out);
    }

    /** Both functions get a key's living rows, with the new one last. The step returns those that the key keeps. */
    private void replay(Predicate<List<Payment>> isBad, Function<List<Payment>, List<Payment>> step) {
        Map<String, List<Payment>> held = new HashMap<>();
        for (Payment payment : payments) {
            long now = Math.max(payment.second(), payment.watermarkBefore(payments, disorder));
            List<Payment> rows = new ArrayList<>(held.getOrDefault(payment.card(), List.of()));
            if (rows.stream().allMatch(row -> now - row.second() > ttl)) {
                rows.clear();
            }
            rows.add(payment);
            if (isBad.test(rows)) {
                bad++;
            } else {
                held.put(payment.card(), step.apply(rows));
            }
        }
    }

    private List<Payment> fireIf(boolean due, List<Payment> rows) {
        if (!due) {
            return rows;
        }
        List<Long> seconds = rows.stream().map(Payment::second).sorted().toList();
        expected.add(rows.get(0).card() + " " + seconds.get(0) + " " + seconds.get(rows.size() - 1) + " " + rows.size()
                + " " + (amounts(rows).isEmpty() ? "null" : total(rows)) + " " + shops(rows));
        return List.of();
    }

    private void assertMatches(int seed) {
        JobMetrics metrics = Payment.run(pipeline, payments, seed);
        assertThat(out.lines()).isNotEmpty().containsExactlyElementsOf(expected);
        assertThat(metrics.input("in").bad()).isPositive().isEqualTo(bad);
    }

    private static boolean isJunk(List<Payment> rows) {
        return rows.get(rows.size() - 1).shop().equals(JUNK);
    }

    private static List<Payment> last(int count, List<Payment> rows) {
        return rows.subList(Math.max(0, rows.size() - count), rows.size());
    }

    private static List<Long> amounts(List<Payment> rows) {
        return rows.stream().map(Payment::amount).filter(Objects::nonNull).toList();
    }

    private static long total(List<Payment> rows) {
        return amounts(rows).stream().mapToLong(Long::longValue).sum();
    }

    private static double shops(List<Payment> rows) {
        return rows.stream().mapToDouble(row -> Double.parseDouble(row.shop())).sum();
    }
}
