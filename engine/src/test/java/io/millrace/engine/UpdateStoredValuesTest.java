package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregates;
import io.millrace.operators.CustomAggregate;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An update is refused where a user's edited code stores other values while the new version catches up, though it gives the same rows. */
class UpdateStoredValuesTest extends UpdatedJobs {
    private static final Schema NUMBER = Schema.builder().int64("x").build();
    private static final LongField X = NUMBER.longField("x");
    private static final State<ValueState> VALUE = State.value("value", NUMBER);
    private static final State<ListState> LIST = State.list("list", NUMBER);
    private static final State<MapState> MAP = State.map("map", NUMBER, NUMBER);

    /** Where a number goes. None gives a row before the input ends. */
    private enum Place {
        VALUE,
        LIST,
        MAP_KEY,
        MAP_VALUE,
        TIMER,
        REDUCER,
        AGGREGATE
    }

    static Stream<Arguments> trials() {
        return Stream.of(Place.values())
                .map(place -> Arguments.of(place, place.ordinal() % 2 == 0 ? Mode.INLINE : Mode.STAGED));
    }

    /** The first edit only swaps what two keys store. The second differs from the old code for no row of its stretch. */
    @ParameterizedTest
    @MethodSource("trials")
    void otherValuesTakeARestartAndTheSameDoNot(Place place, Mode mode) throws InterruptedException {
        try (Job job = start(pipeline(1, place, value -> value, row -> {}), mode)) {
            Publisher in = job.publisher("in");
            Events.publish(in, "a@1=1 b@1=1");

            assertThatThrownBy(() -> job.update(pipeline(2, place, value -> 5 - value, publishing(in, "a@2=2 b@2=3"))))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContaining("'kept' stores other values");
            assertThat(job.update(
                            pipeline(3, place, value -> Math.min(value, 5), publishing(in, "a@3=4 b@3=5 c@3=1 a@4=2"))))
                    .isEqualTo(9);
        }
    }

    private static Pipeline pipeline(int version, Place place, LongUnaryOperator stored, Sink hook) {
        return copying("version " + version, in -> {
            step(in.keyBy("key").partitions(version), place, stored)
                    .named("kept")
                    .to("out", row -> {});
            in.to("hook", hook);
        });
    }

    private static RowStream step(KeyedStream keyed, Place place, LongUnaryOperator stored) {
        if (place == Place.REDUCER) {
            return keyed.window(Windows.tumbling(ofSeconds(60)))
                    .reduce(NUMBER, (before, row, next) -> next.set(X, stored.applyAsLong(row.get(Events.VALUE))));
        }
        if (place == Place.AGGREGATE) {
            return keyed.window(Windows.tumbling(ofSeconds(60)))
                    .aggregate(Aggregates.custom(new Latest(stored)).as("x"));
        }
        return keyed.process(
                NUMBER,
                (row, key, out) -> {
                    long number = stored.applyAsLong(row.get(Events.VALUE));
                    MapState map = key.state(MAP);
                    switch (place) {
                        case VALUE -> key.state(VALUE).edit().set(X, number);
                        case LIST -> key.state(LIST).add().set(X, number);
                        case MAP_KEY -> map.edit(map.newKey().set(X, number)).set(X, 0);
                        case MAP_VALUE -> map.edit(map.newKey().set(X, 0)).set(X, number);
                        default -> key.setTimer(ofSeconds(100 + number).toNanos());
                    }
                },
                VALUE,
                LIST,
                MAP);
    }

    private record Latest(LongUnaryOperator stored) implements CustomAggregate {
        @Override
        public Schema stateSchema() {
            return NUMBER;
        }

        @Override
        public Schema resultSchema() {
            return NUMBER;
        }

        @Override
        public void add(RowWriter state, Row row) {
            state.set(X, stored.applyAsLong(row.get(Events.VALUE)));
        }

        @Override
        public void merge(RowWriter state, Row other) {
            state.set(X, other.get(X));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(X, state.get(X));
        }
    }
}
