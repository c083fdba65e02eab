package io.millrace.engine;

import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.Window;
import io.millrace.operators.Windows;
import io.millrace.row.Field;
import io.millrace.row.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Builds seeded pipelines of every kind of step, and holds each way of running them to what one thread gives. */
class RandomPipelineTest {
    private static final int STEPS = 7;

    /** All that a run shows, in the order in which its sinks got it. */
    private record Outcome(List<String> rows, List<String> counts, String failure) {}

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void threadsNeverChangeTheOutput(int seed) {
        Outcome inline = run(seed, 1, Mode.INLINE, false);

        assertThat(inline.rows).isNotEmpty();
        assertThat(run(seed, 1, Mode.STAGED, false)).isEqualTo(inline);
        assertThat(run(seed, 2, Mode.STAGED_TINY_RING, false)).isEqualTo(inline);
        assertThat(run(seed, seed % 2 == 0 ? 8 : 3, Mode.STAGED, false)).isEqualTo(inline);
    }

    @ParameterizedTest
    @MethodSource("io.millrace.engine.KeyedReferenceTest#seeds")
    void aFailureIsTheOneThatOneThreadMeetsAfterTheSameOutput(int seed) {
        Outcome inline = run(seed, 1, Mode.INLINE, true);
        Outcome parallel = run(seed, 3, seed % 2 == 0 ? Mode.STAGED : Mode.STAGED_TINY_RING, true);

        assertThat(inline.failure).contains("unlucky");
        assertThat(parallel.failure).isEqualTo(inline.failure);
        assertThat(parallel.rows).isEqualTo(inline.rows);
    }

    private static Outcome run(int seed, int threads, Mode mode, boolean fails) {
        Random random = new Random(seed);
        Collected all = new Collected();
        Pipeline pipeline =
                Pipeline.named("random").onBadRow(fails ? FailurePolicy.fail() : FailurePolicy.deadLetter(all));
        List<RowStream> streams = new ArrayList<>(
                List.of(Payment.input(pipeline, "a", random.nextInt(9)), Payment.input(pipeline, "b", 4)));
        for (int i = 0; i < STEPS; i++) {
            RowStream from = streams.get(Math.max(0, streams.size() - 1 - random.nextInt(3)));
            streams.add(step(random, from, streams.get(random.nextInt(streams.size())), threads, all));
        }
        streams.forEach(stream -> stream.to(all));
        streams.get(1)
                .filter(RandomPipelineTest::isLucky)
                .parallelism(threads)
                .stage()
                .to(all);

        Job job = pipeline.start(mode.options());
        try (job) {
            List<Publisher> inputs = List.of(job.publisher("a"), job.publisher("b"));
            Payment.stream(random, 300, 12).forEach(payment -> payment.publishTo(inputs.get(random.nextInt(2))));
            Events.publishValues(inputs.get(1), Instant.EPOCH, "card", 13, 0.0, "shop");
        } catch (JobFailedException e) {
            return new Outcome(
                    all.lines(), List.of(), job.failure().orElseThrow().getMessage());
        }
        JobMetrics metrics = job.metrics();
        return new Outcome(
                all.lines(),
                Stream.concat(Stream.of(metrics), metrics.steps().stream())
                        .map(String::valueOf)
                        .toList(),
                "");
    }

    private static boolean isLucky(Row row) {
        if (row.getOr(Payment.AMOUNT, 0) == 13) {
            throw new IllegalStateException("unlucky");
        }
        return row.getOr(Payment.AMOUNT, 0) % 5 != 0;
    }

    /** Each gives payments again, so that any step can follow any other. */
    private static RowStream step(Random random, RowStream from, RowStream other, int threads, Sink late) {
        KeyedStream cards = from.keyBy("card").partitions(threads);
        Duration length = ofSeconds(1 + random.nextInt(6));
        RowCombiner mixed = (left, right, out) -> {
            isLucky(right);
            out.setFrom(Payment.CARD, left, Payment.CARD).setFrom(Payment.AMOUNT, right, Payment.AMOUNT);
        };
        return switch (random.nextInt(14)) {
            case 0 ->
                from.filter(RandomPipelineTest::isLucky)
                        .parallelism(threads)
                        .peek(Row::copy)
                        .parallelism(threads);
            case 1 ->
                from.flatMap(
                                Payment.SCHEMA,
                                (row, out) -> LongStream.range(0, row.getOr(Payment.AMOUNT, 0) % 3)
                                        .forEach(copy -> out.add(row)))
                        .parallelism(threads);
            case 2 -> from.stage().union(other);
            case 3 -> windowed(cards, tumbling(length), threads, late);
            case 4 -> windowed(cards, sliding(length.multipliedBy(2), ofSeconds(3)), threads, late);
            case 5 -> windowed(cards, session(length), threads, late);
            case 6 -> windowed(cards, Windows.counting(2), threads, late);
            case 7 -> asPayments(cards.stateTtl(length).aggregate(sum("amount").as("total")), threads);
            case 8 ->
                asPayments(
                        cards.lookBack()
                                .allowedLateness(length)
                                .lateRowsTo(late)
                                .aggregate(sum("amount").over(length).as("total")),
                        threads);
            case 9 -> cards.deduplicate(length, late);
            case 10 ->
                cards.intervalJoin(other.keyBy("card"), ofSeconds(-1), ofSeconds(1))
                        .keepUnmatched()
                        .lateRowsTo(late, late)
                        .combine(Payment.SCHEMA, mixed);
            case 11 ->
                cards.asOfJoin(other.keyBy("card"))
                        .keepUnmatched()
                        .lateRowsTo(late, late)
                        .combine(Payment.SCHEMA, mixed);
            case 12 -> cards.lookupJoin(other.keyBy("card")).combine(Payment.SCHEMA, mixed);
            default -> cards.process(Payment.SCHEMA, echo(length));
        };
    }

    private static RowStream windowed(KeyedStream cards, Window window, int threads, Sink late) {
        return asPayments(
                cards.window(window).lateRowsTo(late).aggregate(sum("amount").as("total")), threads);
    }

    private static RowStream asPayments(RowStream results, int threads) {
        Field card = results.schema().field("card");
        Field total = results.schema().field("total");
        return results.map(
                        Payment.SCHEMA,
                        (row, out) ->
                                isLucky(out.setFrom(Payment.CARD, row, card).setFrom(Payment.AMOUNT, row, total))
                                        ? out
                                        : null)
                .parallelism(threads);
    }

    private static KeyedFunction echo(Duration delay) {
        return new KeyedFunction() {
            @Override
            public void onRow(Row row, KeyContext key, RowEmitter out) {
                if (isLucky(row)) {
                    key.setTimer(key.timeNs() + delay.toNanos());
                }
            }

            @Override
            public void onTimer(KeyContext key, RowEmitter out) {
                isLucky(out.add()
                        .setFrom(Payment.CARD, key.key(), Payment.CARD)
                        .set(Payment.AMOUNT, key.timeNs() / Payment.SECOND_NS % 40));
            }
        };
    }
}
