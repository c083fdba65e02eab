package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.lastValue;
import static io.millrace.operators.Aggregates.sum;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregate;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PipelineTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    @ParameterizedTest
    @EnumSource
    void filtersMapsAndFansOut(Mode mode) {
        Schema doubled = Schema.builder().string("name").int64("twice").build();
        Collected all = new Collected(true);
        in.to(all);
        in.filter(row -> row.get(Events.VALUE) > 1)
                .map(
                        doubled,
                        (row, to) -> row.contentEquals(Events.KEY, "skip")
                                ? null
                                : to.setFrom(doubled.field("name"), row, Events.KEY)
                                        .set(doubled.longField("twice"), 2 * row.get(Events.VALUE)))
                .to(out);
        JobMetrics metrics = Events.run(pipeline, mode, "a@1=1 b@2=2 skip@3=3 c@4=4");
        assertThat(out.lines()).containsExactly("b 4", "c 8");
        assertThat(all.column("key")).containsExactly("a", "b", "skip", "c");
        assertThat(metrics.rowsOut()).isEqualTo(6);
    }

    @Test
    void refusesAStepThatMakesNoSenseAsItIsAdded() {
        assertRefused(() -> in.keyBy("kye"), "'keyBy': there is no field 'kye'. Did you mean 'key'?");
        assertRefused(() -> in.keyBy("key", "KEY"), "each once");
        assertRefused(
                () -> in.window(tumbling(Duration.ZERO)).aggregate(count()),
                "'window': the window's size is 0s: give more than 0");
        assertRefused(
                () -> in.window(tumbling(ofSeconds(1))).aggregate(sum("ts")), "in sum(ts), sum can't take a TIMESTAMP");
        assertRefused(
                () -> in.window(tumbling(ofSeconds(1))).aggregate(count(), count()), "two fields are named 'count(*)'");
        assertRefused(() -> in.window(tumbling(ofSeconds(1))).aggregate(count()).reply(), "can't reply");
        assertRefused(() -> pipeline.input("in", Events.SCHEMA), "two steps are named 'in'");
        assertRefused(
                () -> pipeline.input("b", Events.SCHEMA, EventTime.of("value")), "'value' is a number with no unit");
        assertRefused(
                () -> pipeline.input("c", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(-1))), "disorder is -1s");
    }

    @Test
    void refusesAWholeThatMakesNoSenseBeforeOpeningASink() {
        in.to(out);
        assertRefused(() -> pipeline.start(JobOptions.staged().pinnedTo(1000)), "CPU 1000");
        assertRefused(() -> pipeline.start(JobOptions.staged().pinnedTo(0, 999)), "CPU 999");
        assertRefused(() -> JobOptions.staged().pinnedTo(-5), "numbered from 0");
        RowStream loose = in.filter(row -> true);
        assertRefused(() -> pipeline.start(JobOptions.inline()), "the rows of 'filter' go nowhere");
        loose.reply();
        assertRefused(() -> pipeline.start(JobOptions.staged()), "start with JobOptions.inline()");
        assertRefused(() -> JobOptions.inline().pinnedTo(0), "pinnedTo is for staged jobs");
        assertRefused(() -> JobOptions.staged().ringSlots(100), "power of two");
        assertThat(out.calls()).isEmpty();
    }

    @Test
    void explainsStagesThreadsAndSchemas() {
        in.keyBy("key")
                .window(tumbling(ofMinutes(1)))
                .aggregate(sum("value").as("total"))
                .to("file", new Collected(true));
        assertThat(pipeline.explain(JobOptions.staged().pinnedTo(1))).isEqualTo("""
                pipeline test

                stage 1: thread millrace-test-1, pinned to CPU 1, blocking wait
                  ring: 16384 slots of 128 bytes, many producers
                  in: input from publishers, event time ts, no stated disorder
                      (ts TIMESTAMP, key STRING, value BIGINT)
                  window <- in: tumbling 1m by key, sum(value) [compiled]
                      (key STRING, window_start TIMESTAMP, window_end TIMESTAMP, total BIGINT)

                stage 2: thread millrace-test-2, not pinned, blocking wait
                  ring: 16384 slots of 128 bytes, one producer
                  file <- window: sink that may block
                      (key STRING, window_start TIMESTAMP, window_end TIMESTAMP, total BIGINT)
                """);
    }

    @Test
    void warnsWhereSpinnersOutnumberCores() {
        int cores = Runtime.getRuntime().availableProcessors();
        IntStream.range(0, cores).forEach(i -> in.to(new Collected(true)));
        JobOptions spinning = JobOptions.staged().waitStrategy(WaitStrategy.SPINNING);
        assertThat(pipeline.explain(spinning.pinnedTo(new int[cores + 1])))
                .contains("outnumber the " + cores + " cores", "share CPU 0");
        assertThat(pipeline.explain(JobOptions.staged().pinnedTo(new int[cores + 1])))
                .doesNotContain("warning");
    }

    private static void assertRefused(Runnable step, String message) {
        assertThatThrownBy(step::run)
                .isInstanceOf(InvalidPipelineException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void runsUpToItsLimitsAndRefusesMore(Mode mode) {
        RowStream last = in;
        for (int step = 0; step < 497; step++) {
            last = last.filter(row -> true);
        }
        WindowedStream window = last.window(tumbling(ofSeconds(1)));
        Aggregate[] tooMany = IntStream.range(0, 1001)
                .mapToObj(i -> lastValue("value").as("v" + i))
                .toArray(Aggregate[]::new);
        assertRefused(() -> window.aggregate(tooMany), "1001 aggregates, past its limit of 1000");
        window.aggregate(Arrays.copyOf(tooMany, 1000)).to(out);
        assertRefused(() -> in.to(out), "limit of 500 steps");
        Events.run(pipeline, mode, "a@1=7");
        assertThat(out.column("v999")).containsExactly(7L);
    }
}
