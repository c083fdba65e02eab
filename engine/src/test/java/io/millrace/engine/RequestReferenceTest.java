package io.millrace.engine;

import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds seeded checks, with refusals, bad rows, retries, crashes and updates, to plain maps. */
class RequestReferenceTest {
    private static final Schema ORDER =
            Schema.builder().string("account").int64("q").build();
    private static final LongField Q = ORDER.longField("q");
    private static final long KEPT_NS = 40;
    private static final long LIMIT = 100;
    private static final int CHECKS = 300;

    private record Order(String id, String account, long quantity) {}

    private record Told(String answer, long sequence, long timeNs) {}

    @TempDir
    Path root;

    private final AtomicLong nowNs = new AtomicLong(1);
    private final Map<String, Long> positions = new HashMap<>();
    private final Map<String, Told> told = new HashMap<>();
    private final List<String> answered = new ArrayList<>();
    private Ledger ledger = new Ledger();
    private long firstChecks;
    private long lastSequence;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void retriesAndCrashesChangeNoAnswer(int seed) throws Exception {
        Random random = new Random(seed);
        List<Order> sent = new ArrayList<>();
        Path journal = root.resolve("first");
        for (int life = 0; life < 3; life++) {
            try (Job job = RunningJob.start(
                    pipeline().plan(JobOptions.inline().journal(JournalOptions.in(journal))),
                    new JobClock(nowNs::get))) {
                Publisher publisher = job.publisher("orders");
                if (life > 0) {
                    check(publisher, sent.get(sent.size() - 1));
                }
                int upkeepAt = random.nextInt(CHECKS / 3);
                for (int i = 0; i < CHECKS / 3; i++) {
                    nowNs.addAndGet(random.nextInt(3));
                    if (i == upkeepAt && life == seed) {
                        job.update(pipeline(), UpdateOptions.defaults());
                    } else if (i == upkeepAt && random.nextBoolean()) {
                        job.checkpoint();
                    }
                    if (sent.isEmpty() || random.nextInt(3) > 0) {
                        sent.add(new Order(
                                "id-".repeat(random.nextInt(15)) + sent.size(),
                                "a" + random.nextInt(3),
                                random.nextInt(120) - 50));
                        check(publisher, sent.get(sent.size() - 1));
                    } else {
                        check(publisher, sent.get(Math.max(0, sent.size() - 1 - random.nextInt(50))));
                    }
                }
                InputMetrics input = job.metrics().inputs().get(0);
                assertThat(input.read()).isEqualTo(firstChecks).isEqualTo(input.processed() + input.bad());
                assertThat(input.repeats()).isPositive();
                journal = Disks.image(journal, root.resolve("image-" + life));
            }
            assertThat(ledger.lines().stream().map(line -> line.replaceAll(".*position=|}", "")))
                    .containsExactlyElementsOf(answered);
            ledger = new Ledger(ledger.lines());
        }
        assertThat(Replay.of(journal).verify(pipeline()).difference()).isEmpty();
    }

    private Pipeline pipeline() {
        Pipeline pipeline = Pipeline.named("limits").rememberRequests(Duration.ofNanos(KEPT_NS));
        RowStream summed = pipeline.input("orders", ORDER)
                .filter(row -> row.get(Q) % 11 != 0)
                .keyBy("account")
                .aggregate(sum("q").as("position"));
        LongField position = summed.schema().longField("position");
        RowStream decided = summed.peek(row -> Objects.checkIndex(Math.abs(row.get(position) % 7) - 1, 7))
                .commitWhen(row -> Math.abs(row.get(position)) <= LIMIT);
        decided.reply();
        decided.to("ledger", Sink.blocking(ledger));
        return pipeline;
    }

    private void check(Publisher publisher, Order order) {
        Schema reply = Schema.builder().string("account").int64("position").build();
        RowWriter answer = reply.newRow();
        publisher.row().set(ORDER.stringField("account"), order.account).set(Q, order.quantity);
        Verdict verdict = publisher.check(answer, order.id);

        Told first = told.get(order.id);
        boolean repeats = first != null && nowNs.get() - first.timeNs <= KEPT_NS;
        if (!repeats) {
            assertThat(publisher.checkedSequence()).isGreaterThan(lastSequence);
            lastSequence = publisher.checkedSequence();
            firstChecks++;
            first = new Told(expected(order), lastSequence, nowNs.get());
            told.put(order.id, first);
        }
        assertThat(List.of(verdict + " " + answer.toMap().values(), publisher.checkedSequence(), publisher.wasRepeat()))
                .as("%s", order)
                .isEqualTo(List.of(first.answer, first.sequence, repeats));
    }

    private String expected(Order order) {
        long position = positions.getOrDefault(order.account, 0L) + order.quantity;
        if (order.quantity % 11 == 0) {
            return "FILTERED [null, null]";
        }
        if (position % 7 == 0) {
            return "BAD [null, null]";
        }
        if (Math.abs(position) <= LIMIT) {
            positions.put(order.account, position);
        }
        answered.add(Long.toString(position));
        return "ANSWERED " + List.of(order.account, position);
    }
}
