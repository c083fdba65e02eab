package io.millrace.engine;

import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Windows.session;
import static io.millrace.operators.Windows.sliding;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Window;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Results and a keyed function's timers come in order of time, however far one watermark leaps. */
class TimerOrderTest {
    private static final Window TEN_SECONDS = tumbling(ofSeconds(10));
    private static final String EVENTS = "a@0=5 b@20=7 a@40=9";

    /** At one time, rows go before timers. */
    private static final List<String> FILLED =
            List.of("10 a 5", "20 a 5", "30 b 7", "30 a 5", "40 a 5", "40 b 7", "50 a 9", "50 b 7");

    @ParameterizedTest
    @CsvSource({"INLINE, 1, 1", "STAGED, 1, 1", "STAGED, 3, 1", "STAGED, 1, 3", "STAGED_TINY_RING, 2, 3"})
    void aGapGetsTheValueBeforeIt(Mode mode, int windowPartitions, int functionPartitions) {
        for (Window window : List.of(TEN_SECONDS, sliding(ofSeconds(10), ofSeconds(10)), session(ofSeconds(10)))) {
            Pipeline pipeline = Pipeline.named("gaps");
            RowStream windows = GapFill.windows(pipeline, window, windowPartitions);
            assertThat(upTo50(pipeline, GapFill.over(windows, functionPartitions), mode))
                    .isEqualTo(FILLED);
        }
    }

    @Test
    void stepsBetweenChangeNothing() {
        List<UnaryOperator<RowStream>> steps = List.of(
                rows -> rows.filter(row -> true).parallelism(2),
                rows -> rows.keyBy("key").aggregate(max("value").as("value")),
                rows -> rows.keyBy("key")
                        .window(TEN_SECONDS)
                        .aggregate(max("value").as("value")));
        for (UnaryOperator<RowStream> step : steps) {
            Pipeline pipeline = Pipeline.named("gaps");
            RowStream between = step.apply(GapFill.windows(pipeline, TEN_SECONDS, 2));
            assertThat(upTo50(pipeline, GapFill.over(between, 1), Mode.STAGED)).isEqualTo(FILLED);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void theResultsOfSeveralWindowsAreMerged(Mode mode) {
        Pipeline pipeline = Pipeline.named("gaps");
        RowStream rows = pipeline.input("in", Events.SCHEMA, Events.TIME.outOfOrderBy(ofSeconds(1000)));
        LongFunction<RowStream> windowsOf = value -> rows.filter(row -> (row.get(Events.VALUE) == 5) == (value == 5))
                .keyBy("key")
                .window(TEN_SECONDS)
                .aggregate(max("value").as("value"));

        RowStream laterFirst = windowsOf.apply(9).union(windowsOf.apply(5));

        assertThat(upTo50(pipeline, GapFill.over(laterFirst, 2), mode)).isEqualTo(FILLED);
    }

    /** The filter leaves gaps among what the first function's timers give. */
    @Test
    void soDoTheResultsOfAnotherFunctionsTimers() {
        Pipeline pipeline = Pipeline.named("gaps");
        RowStream thinned = GapFill.over(GapFill.windows(pipeline, TEN_SECONDS, 1), 1)
                .filter(row -> row.get(Events.TS) / 10_000_000_000L % 3 == 1);
        Collected out = new Collected();
        GapFill.over(thinned, 1).to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Events.publish(job.publisher("in"), "a@0=5");
            job.publisher("in").advanceWatermark(50_000_000_000L);
            assertThat(out.lines()).containsExactly("10 a 5", "20 a 5", "30 a 5", "40 a 5", "50 a 5");
        }
    }

    @Test
    void theEndOfTheInputIsSuchALeap() {
        Pipeline pipeline = Pipeline.named("gaps");
        Collected out = new Collected();
        GapFill.over(GapFill.windows(pipeline, TEN_SECONDS, 1), 1).to(out);
        Events.run(pipeline, Mode.INLINE, "a@0=5 a@30=9");
        assertThat(out.lines()).containsExactly("10 a 5", "20 a 5", "30 a 5", "40 a 9", "50 a 9");
    }

    private static List<String> upTo50(Pipeline pipeline, RowStream filled, Mode mode) {
        Collected out = new Collected();
        filled.filter(row -> row.get(Events.TS) <= 50_000_000_000L).to(out);
        try (Job job = pipeline.start(mode.options())) {
            Events.publish(job.publisher("in"), EVENTS);
            job.publisher("in").advanceWatermark(50_000_000_000L);
        }
        return out.lines();
    }
}
