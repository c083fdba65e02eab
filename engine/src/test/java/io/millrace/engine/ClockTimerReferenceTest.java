package io.millrace.engine;

import static io.millrace.engine.Payment.SECOND_NS;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a keyed function with both kinds of timer, and a time to live, in the engine and on sorted lists. */
class ClockTimerReferenceTest {
    private static final Schema NUMBER = Schema.builder().int64("n").build();
    private static final Schema TEXT = Schema.builder().string("text").build();
    private static final LongField N = NUMBER.longField("n");
    private static final StringField LINE = TEXT.stringField("text");
    private static final State<ValueState> CALLS = State.value("calls", NUMBER);
    private static final long FOR_EVER = 1_000_000;

    /** Every call counts itself in the state and shows the count, so a wrong expiry shows at once. */
    private static final KeyedFunction FUNCTION = new KeyedFunction() {
        @Override
        public void onRow(Row row, KeyContext key, RowEmitter out) {
            long amount = Math.abs(row.getOr(Payment.AMOUNT, 0));
            note("row", key, out);
            if (amount % 3 == 0) {
                key.setTimer(key.timeNs() + amount / 2 * SECOND_NS);
            } else if (amount % 5 == 0) {
                key.cancelClockTimer(key.clockNs() + 2 * SECOND_NS);
            } else {
                key.setClockTimer(key.clockNs() + (1 + amount % 9) * SECOND_NS);
            }
            if (amount == 13) {
                throw new IllegalStateException("unlucky");
            }
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            note("timer", key, out);
            if (key.timeNs() / SECOND_NS % 4 == 0) {
                key.setClockTimer(key.clockNs() + 3 * SECOND_NS);
            }
        }

        @Override
        public void onClockTimer(KeyContext key, RowEmitter out) {
            note("clock", key, out);
            if (key.timeNs() / SECOND_NS % 3 == 0) {
                key.setClockTimer(key.timeNs() + 2 * SECOND_NS);
            }
        }

        @Override
        public boolean usesClock() {
            return true;
        }

        private void note(String cause, KeyContext key, RowEmitter out) {
            RowWriter calls = key.state(CALLS).edit();
            calls.set(N, calls.getOr(N, 0) + 1);
            out.add()
                    .set(
                            LINE,
                            cause + " " + key.key().value(Payment.CARD) + "@" + key.timeNs() / SECOND_NS + " #"
                                    + calls.get(N) + " at " + key.clockNs() / SECOND_NS);
        }
    };

    /** {@code counts} is the time of the row that an event timer counts as. */
    private record Timer(String card, long second, int order, long counts) {}

    private record Life(long calls, long last) {}

    private final List<String> expected = new ArrayList<>();
    private final Map<String, Life> lives = new HashMap<>();
    private final List<Timer> timers = new ArrayList<>();
    private final List<Timer> clockTimers = new ArrayList<>();
    private long watermark = Payment.NO_WATERMARK;
    private long now;
    private long ttl = FOR_EVER;
    private boolean ended;

    static IntStream seeds() {
        return IntStream.range(0, 18);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void timersOfBothKindsFireInOrderHoweverLateTheRows(int seed) {
        Random random = new Random(seed);
        assertMatches(Payment.stream(random, 250, 8), random.nextInt(12), random, seed);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void timersOutliveTheStateOfRowsInTimeAndCountAsRows(int seed) {
        Random random = new Random(seed);
        List<Payment> all = Payment.stream(random, 300, 8);
        long disorder = random.nextInt(12);
        ttl = 2 + random.nextInt(10);
        List<Payment> inTime = all.stream()
                .filter(payment -> payment.second() >= payment.watermarkBefore(all, disorder))
                .toList();
        assertMatches(inTime, disorder, random, seed);
    }

    private void assertMatches(List<Payment> payments, long disorder, Random random, int seed) {
        long[] pauses =
                random.longs(300, -90, 9).map(pause -> Math.max(0, pause)).toArray();
        Pipeline pipeline = Pipeline.named("timers").onBadRow(FailurePolicy.drop());
        Collected out = new Collected();
        RowStream in = Payment.input(pipeline, "in", disorder);
        MovedClock clock = new MovedClock(in);
        KeyedStream keys = in.keyBy("card").partitions(Payment.partitions(seed));
        (ttl == FOR_EVER ? keys : keys.stateTtl(ofSeconds(ttl)))
                .process(TEXT, FUNCTION, CALLS)
                .to(out);

        try (Job job = clock.start(pipeline, Mode.values()[seed % Mode.values().length])) {
            Publisher publisher = job.publisher("in");
            for (Payment payment : payments) {
                clock.advance(job, pauses[payment.arrival()]);
                payment.publishTo(publisher);
            }
        }

        replay(payments, pauses, disorder);
        assertThat(out.lines()).containsExactlyElementsOf(expected);
    }

    private void replay(List<Payment> payments, long[] pauses, long disorder) {
        ReferenceWatermark time = new ReferenceWatermark(1, disorder, ReferenceWatermark.NEVER_IDLE);
        for (Payment payment : payments) {
            now += pauses[payment.arrival()];
            fireClockTimers(now);
            take(payment);
            fireTimers(watermark);
            time.afterRow(0, payment.second());
            fireTimers(time.reached());
            watermark = time.reached();
        }
        assertThat(clockTimers).as("timers for the end of the input to fire").isNotEmpty();
        // The watermark stays, since the end of the input expires no key by itself.
        ended = true;
        fireTimers(Long.MAX_VALUE);
        fireClockTimers(Long.MAX_VALUE);
    }

    private void take(Payment payment) {
        long amount = Math.abs(Objects.requireNonNullElse(payment.amount(), 0L));
        if (amount == 13) {
            return;
        }
        String card = payment.card();
        note("row", card, payment.second(), payment.second());
        if (amount % 3 == 0) {
            set(timers, card, payment.second() + amount / 2, payment.arrival());
        } else if (amount % 5 == 0) {
            clockTimers.removeIf(timer -> Objects.equals(timer.card, card) && timer.second == now + 2);
        } else {
            set(clockTimers, card, now + 1 + amount % 9, payment.arrival());
        }
    }

    private void fireTimers(long upTo) {
        while (!timers.isEmpty() && timers.get(0).second <= upTo) {
            Timer timer = timers.remove(0);
            note("timer", timer.card, timer.second, timer.counts);
            if (timer.second % 4 == 0) {
                set(clockTimers, timer.card, now + 3, timer.order);
            }
        }
    }

    private void fireClockTimers(long upTo) {
        while (!clockTimers.isEmpty() && clockTimers.get(0).second <= upTo) {
            Timer timer = clockTimers.remove(0);
            note("clock", timer.card, timer.second, watermark);
            if (timer.second % 3 == 0) {
                set(clockTimers, timer.card, timer.second + 2, timer.order);
            }
        }
    }

    /** A call that counts as a row of the time {@code counts}. */
    private void note(String cause, String card, long second, long counts) {
        Life life = lives.get(card);
        life = life == null || Math.max(counts, watermark) - life.last > ttl
                ? new Life(1, counts)
                : new Life(life.calls + 1, Math.max(life.last, counts));
        lives.put(card, life);
        expected.add(cause + " " + card + "@" + second + " #" + life.calls + " at " + now);
    }

    private void set(List<Timer> queue, String card, long second, int order) {
        if (!ended && queue.stream().noneMatch(other -> Objects.equals(other.card, card) && other.second == second)) {
            queue.add(new Timer(card, second, order, Math.max(second, watermark)));
            queue.sort(Comparator.comparingLong(Timer::second).thenComparingInt(Timer::order));
        }
    }
}
