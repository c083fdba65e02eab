package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregates;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An update takes a restart where a step that keeps its state would take other rows from the new code than it has from the old, and only there. */
class UpdateKeptStateTest extends UpdatedJobs {
    private static final Schema WIDE = Schema.builder()
            .timestamp("ts")
            .string("key")
            .int64("value")
            .int64("other")
            .build();
    private static final LongField VALUE = WIDE.longField("value");
    private static final Schema RESULT =
            Schema.builder().string("key").int64("x").build();
    private static final LongField X = RESULT.longField("x");
    private static final State<ValueState> TOTAL = State.value("total", RESULT);

    @SuppressWarnings("ImmutableEnumChecker") // The functions capture nothing.
    private enum Kind {
        RUNNING(keyed -> keyed.aggregate(Aggregates.sum("value"))),
        WINDOW(keyed -> keyed.window(Windows.tumbling(ofSeconds(60))).aggregate(Aggregates.sum("value"))),
        LOOK_BACK(keyed -> keyed.lookBack()
                .aggregate(Aggregates.sum("value").over(ofSeconds(60)).as("x"))),
        JOIN(keyed -> keyed.lookupJoin(keyed).combine()),
        FUNCTION(keyed -> keyed.process(RESULT, (row, key, out) -> {}, TOTAL));

        final Function<KeyedStream, RowStream> step;

        Kind(Function<KeyedStream, RowStream> step) {
            this.step = step;
        }
    }

    static Stream<Arguments> trials() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(Arguments.of(kind, Mode.INLINE), Arguments.of(kind, Mode.STAGED)));
    }

    /** As many rows reach the step as before, at the same times and under the same keys. */
    @ParameterizedTest
    @MethodSource("trials")
    void otherValuesTakeARestart(Kind kind, Mode mode) throws InterruptedException {
        try (Job job = start(pipeline("1", value -> value, 0, kind.step, row -> {}), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1");
            assertThatThrownBy(() -> job.update(
                            pipeline("2", value -> Math.min(value, 5), 0, kind.step, publishing(in, "a@2=9 b@3=1"))))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContaining("'kept' takes or gives other rows");

            assertThat(job.update(
                            pipeline("2", value -> Math.min(value, 5), 0, kind.step, publishing(in, "a@4=5 b@5=1"))))
                    .isGreaterThan(5);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void anAddedAggregateAndAFieldThatWasNotReadStayLive(Mode mode) throws InterruptedException {
        Function<KeyedStream, RowStream> one =
                keyed -> keyed.aggregate(Aggregates.sum("value").as("x"));
        Function<KeyedStream, RowStream> two = keyed -> keyed.aggregate(
                Aggregates.sum("value").as("x"), Aggregates.max("other").as("most"));

        try (Job job = start(pipeline("1", value -> value, 0, one, row -> {}), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1");
            job.update(pipeline("2", value -> value, 7, two, publishing(in, "a@2=2")));
            Events.publish(in, "a@3=4");
        }

        assertThat(results()).containsExactly("1:a1", "2:a3", "3:a7");
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aKeyedFunctionThatGivesOtherRowsTakesARestart(Mode mode) {
        try (Job job = start(pipeline("1", value -> value, 0, scaling(1), row -> {}), mode)) {
            Publisher in = job.publisher("in");
            assertThatThrownBy(() -> job.update(pipeline("2", value -> value, 0, scaling(2), publishing(in, "a@2=9"))))
                    .isInstanceOf(RestartRequiredException.class);
        }

        assertThat(results()).containsExactly("1:a9");
    }

    private static Function<KeyedStream, RowStream> scaling(long factor) {
        return keyed -> keyed.process(
                RESULT,
                (row, key, out) -> out.add().set(RESULT.stringField("key"), "a").set(X, factor * row.get(VALUE)),
                TOTAL);
    }

    private Pipeline pipeline(
            String label, LongUnaryOperator value, long other, Function<KeyedStream, RowStream> step, Sink hook) {
        return copying(label, in -> {
            RowStream wide = in.map(
                    WIDE,
                    (row, out) -> out.set(WIDE.timestampField("ts"), row.get(Events.TS))
                            .set(WIDE.stringField("key"), row.get(Events.KEY))
                            .set(VALUE, value.applyAsLong(row.get(Events.VALUE)))
                            .set(WIDE.longField("other"), other));
            step.apply(wide.keyBy("key").partitions(label.equals("1") ? 1 : 2))
                    .named("kept")
                    .to("out", Sink.of((row, delivery) -> ledger.accept(row, delivery)));
            in.to("hook", hook);
        });
    }
}
