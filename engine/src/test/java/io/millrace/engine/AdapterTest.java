package io.millrace.engine;

import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

class AdapterTest {
    private enum Side {
        BUY,
        SELL
    }

    private record Order(Instant ts, String symbol, Side side, int size, BigDecimal price, Double score) {}

    private record Volume(String symbol, Instant windowStart, long volume) {}

    private record Tick(long n) {}

    private static final Adapter<Tick> TICKS = Adapter.ofRecord(Tick.class);

    private final Pipeline pipeline = Pipeline.named("objects");

    /** Counts up for ever, inside each request. */
    private static final class Endless implements Flow.Publisher<Tick>, Flow.Subscription {
        private final AtomicLong sent = new AtomicLong();
        private final CountDownLatch cancelled = new CountDownLatch(1);
        private Flow.Subscriber<? super Tick> subscriber;

        @Override
        public void subscribe(Flow.Subscriber<? super Tick> given) {
            subscriber = given;
            given.onSubscribe(this);
        }

        @Override
        public void request(long count) {
            LongStream.range(0, count).forEach(unused -> subscriber.onNext(new Tick(sent.getAndIncrement())));
        }

        @Override
        public void cancel() {
            cancelled.countDown();
        }
    }

    private static final class Reader implements Flow.Subscriber<Tick> {
        private final BlockingQueue<Object> signals = new LinkedBlockingQueue<>();
        private Flow.Subscription subscription;

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
        }

        @Override
        public void onNext(Tick tick) {
            signals.add(tick.n);
        }

        @Override
        public void onError(Throwable error) {
            signals.add(error.getMessage());
        }

        @Override
        public void onComplete() {
            signals.add("end");
        }
    }

    @Test
    void recordsGoInAndComeOut() throws InterruptedException {
        Adapter<Order> adapter = Adapter.ofRecord(Order.class);
        List<Order> orders = List.of(
                new Order(Instant.ofEpochSecond(1), "IBM", Side.BUY, 3, new BigDecimal("1.250000000"), null),
                new Order(Instant.ofEpochSecond(2), "IBM", Side.SELL, 4, null, 0.5));
        List<Order> same = new ArrayList<>();
        PullSink<Volume> volumes = Adapter.ofRecord(Volume.class).pullSink();
        RowStream in = pipeline.input("orders", adapter.source(orders), EventTime.of("ts"));
        in.to(adapter.sink(same::add));
        in.keyBy("symbol")
                .window(tumbling(ofMinutes(1)))
                .aggregate(sum("size").as("volume"))
                .to(volumes);

        Job job = pipeline.start(JobOptions.staged());

        assertThat(StreamSupport.stream(volumes.spliterator(), false).toList())
                .containsExactly(new Volume("IBM", Instant.EPOCH, 7));
        job.awaitEnd();
        assertThat(same).isEqualTo(orders);
    }

    @Test
    void aMapThatDoesNotFitIsABadRow() throws InterruptedException {
        Adapter<Map<String, Object>> maps = Adapter.ofMaps(TICKS.schema());
        Collected letters = new Collected();
        List<Map<String, Object>> results = new ArrayList<>();
        pipeline.onBadRow(FailurePolicy.deadLetter(letters))
                .input(
                        "in",
                        maps.source(Arrays.asList(Map.of("n", 1), Map.of("m", 2), Map.of("n", 0.5), null, Map.of())))
                .to(maps.sink(results::add));

        pipeline.start(JobOptions.inline()).awaitEnd();

        assertThat(results).hasToString("[{n=1}, {n=null}]");
        assertThat(letters.column("reason"))
                .extracting(reason -> reason.toString().substring(0, 19))
                .containsExactly("value 2: there is n", "value 3: field 'n' ", "value 4: it is null");
    }

    @Test
    void aRecordThatCannotMatchIsRefusedAsThePipelineIsBuilt() {
        record Nested(List<String> tags) {}
        RowStream text = pipeline.input("in", Schema.builder().string("n").build());

        assertThatThrownBy(() -> Adapter.ofRecord(Nested.class)).hasMessageContaining("'tags' of Nested is a List");
        assertThatThrownBy(() -> text.to(TICKS.sink(tick -> {})))
                .isInstanceOf(InvalidPipelineException.class)
                .hasMessageContaining(
                        "'sink': for the record Tick, the field 'n' is STRING but its component is a long");
        assertThatThrownBy(() -> TICKS.read(TICKS.schema().newRow()))
                .hasMessageContaining("can't hold NULL: declare it as Long");
    }

    @Test
    void demandReachesFromTheSubscriberBackToThePublisher() throws InterruptedException {
        Endless endless = new Endless();
        Reader reader = new Reader();
        PullSink<Tick> ticks = TICKS.pullSink();
        pipeline.input("in", TICKS.source(endless)).to(ticks);
        ticks.subscribe(reader);

        try (Job job = pipeline.start(JobOptions.staged().ringSlots(8))) {
            reader.subscription.request(1000);
            for (long n = 0; n < 1000; n++) {
                assertThat(reader.signals.take()).isEqualTo(n);
            }
            while (job.metrics().stages().get(0).blocked().isZero()
                    || job.metrics().stages().get(1).ringDepth() < 8) {
                Thread.yield();
            }
            assertThat(endless.sent).hasValueLessThanOrEqualTo(1000 + 8 + 8 + 256 + 2);
            reader.subscription.cancel();
        }

        endless.cancelled.await();
        assertThat(reader.signals).isEmpty();
        assertThat(ticks.rowsAfterCancel()).isPositive();
    }

    @Test
    void aSilentPublisherHoldsNoOtherBackAndItsErrorReachesTheSubscriber() throws InterruptedException {
        SubmissionPublisher<Tick> silent = new SubmissionPublisher<>();
        SubmissionPublisher<Tick> busy = new SubmissionPublisher<>();
        Reader reader = new Reader();
        Reader second = new Reader();
        PullSink<Tick> ticks = TICKS.pullSink();
        pipeline.input("silent", TICKS.source(silent))
                .union(pipeline.input("busy", TICKS.source(busy)))
                .to(ticks);
        Job job = pipeline.start(JobOptions.staged());

        busy.submit(new Tick(7));
        ticks.subscribe(reader);
        ticks.subscribe(second);
        reader.subscription.request(Long.MAX_VALUE);
        assertThat(reader.signals.take()).isEqualTo(7L);
        silent.closeExceptionally(new IllegalStateException("feed lost"));

        assertThat(reader.signals.take()).asString().contains("'silent' failed", "feed lost");
        assertThat(second.signals.take()).asString().contains("already has its one reader");
        assertThatThrownBy(job::awaitEnd).isInstanceOf(JobFailedException.class);
    }
}
