package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs one erratic keyed function in the engine and on plain Java collections. */
class ProcessReferenceTest {
    private static final Schema NUMBER = Schema.builder().int64("n").build();
    private static final Schema TEXT = Schema.builder().string("text").build();
    private static final LongField N = NUMBER.longField("n");
    private static final StringField LINE = TEXT.stringField("text");
    private static final State<ValueState> TOTAL = State.value("total", NUMBER);
    private static final State<ListState> RECENT = State.list("recent", TEXT);
    private static final State<MapState> SHOPS = State.map("shops", TEXT, NUMBER);

    private static final KeyedFunction FUNCTION = new KeyedFunction() {
        @Override
        public void onRow(Row row, KeyContext key, RowEmitter out) {
            long amount = row.getOr(Payment.AMOUNT, 0);
            RowWriter total = key.state(TOTAL).edit();
            total.set(N, total.getOr(N, 0) + amount);
            key.state(RECENT).add().set(LINE, "#" + amount);
            if (key.state(RECENT).size() > 5) {
                key.state(RECENT).removeFirst();
            }
            MapState shops = key.state(SHOPS);
            Row shop = shops.newKey().setFrom(LINE, row, Payment.SHOP);
            if (amount % 4 == 0) {
                shops.remove(shop);
                key.cancelTimer(key.timeNs() + 3 * Payment.SECOND_NS);
            } else {
                shops.edit(shop).set(N, amount);
                key.setTimer(key.timeNs() + amount % 7 * Payment.SECOND_NS);
            }
            out.add().set(LINE, show("row", key));
            if (amount == 13) {
                throw new IllegalStateException("unlucky");
            }
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            out.add().set(LINE, show("timer", key));
            if (key.timeNs() / Payment.SECOND_NS % 5 == 0) {
                key.state(TOTAL).clear();
                key.state(RECENT).clear();
                key.state(SHOPS).clear();
                key.setTimer(key.timeNs() + 2 * Payment.SECOND_NS);
            }
        }

        private String show(String cause, KeyContext key) {
            ListState recent = key.state(RECENT);
            Map<Object, Long> shops = new LinkedHashMap<>();
            key.state(SHOPS).forEach((shop, amount) -> shops.put(shop.value(LINE), amount.get(N)));
            Row total = key.state(TOTAL).get();
            return cause + " " + key.key().value(Payment.CARD) + "@" + key.timeNs() / Payment.SECOND_NS + " "
                    + (total == null ? null : total.get(N)) + " "
                    + IntStream.range(0, recent.size())
                            .mapToObj(i -> recent.get(i).get(LINE))
                            .toList() + " " + shops;
        }
    };

    private final List<String> expected = new ArrayList<>();
    private final Map<String, Card> cards = new HashMap<>();
    private final List<Timer> timers = new ArrayList<>();

    private record Timer(Card card, long second, int order) {}

    private static final class Card {
        private final String name;
        private final List<String> recent = new ArrayList<>();
        private final Map<String, Long> shops = new LinkedHashMap<>();
        private Long total;

        Card(String name) {
            this.name = name;
        }

        String show(String cause, long second) {
            return cause + " " + name + "@" + second + " " + total + " " + recent + " " + shops;
        }
    }

    @ParameterizedTest
    @MethodSource("io.millrace.engine.KeyedReferenceTest#seeds")
    void stateAndTimersMatchAndAFailedCallLeavesNoTrace(int seed) {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, 500, 6);
        long disorder = random.nextInt(8);
        for (Payment payment : payments) {
            long watermark = payment.watermarkBefore(payments, disorder);
            fireUpTo(watermark);
            take(payment);
            fireUpTo(watermark);
        }
        fireUpTo(payments.stream().mapToLong(Payment::second).max().orElseThrow() - disorder);
        fireUpTo(Long.MAX_VALUE);
        Pipeline pipeline = Pipeline.named("process").onBadRow(FailurePolicy.drop());
        Collected out = new Collected();
        Payment.input(pipeline, "in", disorder)
                .keyBy("card")
                .partitions(Payment.partitions(seed))
                .process(TEXT, FUNCTION, TOTAL, RECENT, SHOPS)
                .to(out);

        JobMetrics metrics = Payment.run(pipeline, payments, seed);

        assertThat(out.lines()).isEqualTo(expected);
        assertThat(metrics.input("in").bad())
                .isEqualTo(payments.stream()
                        .filter(payment -> Objects.equals(payment.amount(), 13L))
                        .count());
    }

    private void take(Payment payment) {
        long amount = Objects.requireNonNullElse(payment.amount(), 0L);
        if (amount == 13) {
            return;
        }
        Card card = cards.computeIfAbsent(payment.card(), Card::new);
        card.total = Objects.requireNonNullElse(card.total, 0L) + amount;
        card.recent.add("#" + amount);
        if (card.recent.size() > 5) {
            card.recent.remove(0);
        }
        if (amount % 4 == 0) {
            card.shops.remove(payment.shop());
            timers.removeIf(timer -> timer.card == card && timer.second == payment.second() + 3);
        } else {
            card.shops.put(payment.shop(), amount);
            set(new Timer(card, payment.second() + amount % 7, payment.arrival()));
        }
        expected.add(card.show("row", payment.second()));
    }

    private void set(Timer timer) {
        if (timers.stream().noneMatch(other -> other.card == timer.card && other.second == timer.second)) {
            timers.add(timer);
            timers.sort(Comparator.comparingLong(Timer::second).thenComparingInt(Timer::order));
        }
    }

    private void fireUpTo(long watermark) {
        while (!timers.isEmpty() && timers.get(0).second <= watermark) {
            Timer timer = timers.remove(0);
            expected.add(timer.card.show("timer", timer.second));
            if (timer.second % 5 == 0) {
                timer.card.total = null;
                timer.card.recent.clear();
                timer.card.shops.clear();
                if (watermark != Long.MAX_VALUE) {
                    set(new Timer(timer.card, timer.second + 2, timer.order));
                }
            }
        }
    }
}
