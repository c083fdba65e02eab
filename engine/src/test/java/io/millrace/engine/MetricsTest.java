package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.ringbuffer.BackPressure;
import io.millrace.ringbuffer.RingFullException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MetricsTest {
    private final Pipeline pipeline = Pipeline.named("counted").onBadRow(FailurePolicy.drop());
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);

    @ParameterizedTest
    @EnumSource
    void everyStepCountsItsRows(Mode mode) {
        in.filter(row -> 9 / row.get(Events.VALUE) > 0)
                .parallelism(2)
                .keyBy("key")
                .partitions(2)
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(new Collected(true));

        JobMetrics metrics = Events.run(pipeline, mode, "a@1 b@2 a@3=0 a@4=10 a@12 b@5 a@13");

        assertThat(metrics.steps())
                .extracting(step -> step.name() + " "
                        + List.of(step.rowsIn(), step.rowsOut(), step.late(), step.bad(), step.shed()))
                .containsExactly(
                        "in [7, 7, 0, 0, 0]",
                        "filter [7, 5, 0, 1, 0]",
                        "window [5, 3, 1, 0, 0]",
                        "sink [3, 3, 0, 0, 0]");
    }

    @Test
    void anInputSaysWhichWatermarkTheFirstHeldResultWaitsFor() {
        RowStream other = pipeline.input("other", Events.SCHEMA, Events.TIME);
        in.union(other)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(row -> {});

        try (TestJob test = TestJob.startAt(pipeline, Instant.ofEpochSecond(100))) {
            assertThat(test.metrics().input("other").awaitedWatermark()).isEmpty();
            Events.publish(test.publisher("in"), "a@1 a@2 a@25");
            assertThat(test.metrics().input("in").awaitedWatermark())
                    .as("it is past 10")
                    .isEmpty();
            assertThat(test.metrics().input("other").awaitedWatermark()).contains(Instant.ofEpochSecond(10));
            Events.publish(test.publisher("other"), "a@11 a@12");
            assertThat(test.metrics().input("other").awaitedWatermark()).contains(Instant.ofEpochSecond(20));
        }
    }

    @Test
    void theLagIsTheClockLessTheWatermark() {
        in.to(row -> {});

        try (TestJob test = TestJob.startAt(pipeline, Instant.ofEpochSecond(100))) {
            assertThat(test.metrics().input("in").watermark()).isEmpty();
            Events.publish(test.publisher("in"), "a@1 a@30");
            assertThat(test.metrics().input("in").watermark()).contains(Instant.ofEpochSecond(30));
            assertThat(test.advanceClock(ofSeconds(5)).metrics().input("in").lag())
                    .contains(ofSeconds(75));
        }
    }

    @Test
    void aStuckStageShowsAsDepthAndAsTimeBlocked() throws InterruptedException {
        Gate gate = new Gate(false);
        in.to(gate);

        try (Job job =
                pipeline.start(JobOptions.staged().ringSlots(4).backPressure(BackPressure.blockFor(ofMillis(5))))) {
            Publisher publisher = job.publisher("in");
            Events.publish(publisher, "a@1 a@2 a@3 a@4");
            gate.awaitEntered();
            assertThat(job.metrics().stages().get(0).blocked()).isZero();
            assertThatThrownBy(publisher::publish).isInstanceOf(RingFullException.class);

            StageMetrics stage = job.metrics().stages().get(0);
            gate.openWide();
            assertThat(stage.ringDepth()).isEqualTo(4);
            assertThat(stage.blocked()).isGreaterThanOrEqualTo(ofMillis(5));
        }
    }

    @ParameterizedTest
    @EnumSource
    void latencySpansThePathFromPublishToSinkAndIsSampled(Mode mode) {
        AtomicLong heldNs = new AtomicLong();
        in.peek(row -> {
                    long startNs = System.nanoTime();
                    if (row.get(Events.VALUE) == 0) {
                        heldNs.set(IntStream.range(0, 100_000)
                                        .mapToLong(i -> System.nanoTime())
                                        .max()
                                        .orElseThrow()
                                - startNs);
                    }
                })
                .parallelism(2)
                .to(new Collected(true));
        long startNs = System.nanoTime();

        Histogram latencyNs =
                Events.run(pipeline, mode, "a@1=0" + " a@2".repeat(20_000)).latencyNs();

        assertThat(latencyNs.getMaxValue()).isBetween(heldNs.get(), (System.nanoTime() - startNs) * 102 / 100);
        assertThat(latencyNs.getTotalCount()).isBetween(20L, 20_000L);
    }

    @Test
    void jmxShowsARunningJob() throws JMException {
        in.filter(row -> row.get(Events.VALUE) > 1).named("large, only").to(row -> {});
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName all = new ObjectName("io.millrace:job=counted,*");
        ObjectName filter = new ObjectName("io.millrace:job=counted,type=Step,name=\"large, only\"");

        try (Job job = pipeline.start(JobOptions.inline().jmx())) {
            Events.publish(job.publisher("in"), "a@1=1 a@2=2");

            assertThatThrownBy(() -> pipeline.start(JobOptions.staged().jmx()))
                    .hasMessageContaining("a name of its own");
            assertThat(server.queryNames(all, null)).hasSize(6);
            assertThat(server.getAttributes(filter, new String[] {"RowsIn", "RowsOut"}))
                    .hasToString("[RowsIn = 2, RowsOut = 1]");
            assertThat(server.getMBeanInfo(filter).getAttributes())
                    .extracting(MBeanAttributeInfo::getName)
                    .containsExactly(
                            "Bad",
                            "Late",
                            "OutageCause",
                            "OutageMs",
                            "Retries",
                            "RowsIn",
                            "RowsOut",
                            "RowsWaiting",
                            "Shed",
                            "StateBytes");
            assertThat(server.getAttribute(new ObjectName("io.millrace:job=counted,type=Input,name=in"), "Watermark"))
                    .isEqualTo("1970-01-01T00:00:02Z");
        }
        assertThat(server.queryNames(all, null)).isEmpty();
    }
}
