package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.context.UnforcedRows;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sinks and destinations learn each row's event time. */
class OutputTimeTest {
    private static final Schema SCHEMA =
            Schema.builder().int64("at").string("text").build();

    private static final class Times implements Destination {
        final List<Long> allNs = new CopyOnWriteArrayList<>();

        @Override
        public String connect(Schema schema, String writer) {
            return null;
        }

        @Override
        public void write(Iterable<Row> rows, String position) {
            OutputRow.of(rows).forEach(row -> allNs.add(row.eventTimeNs()));
        }

        @Override
        public void disconnect() {}
    }

    @ParameterizedTest
    @EnumSource
    void aRowHasItsOwnAndAWindowsResultItsLastInstant(Mode mode) {
        Times rows = new Times();
        Times windows = new Times();
        List<Long> direct = new CopyOnWriteArrayList<>();
        Pipeline pipeline = Pipeline.named("timed");
        RowStream in = pipeline.input("in", SCHEMA, EventTime.of("at").in(TimeUnit.NANOSECONDS));
        in.to(Sink.committingTo(rows));
        in.to(Sink.of((row, delivery) -> direct.add(delivery.eventTimeNs())));
        in.window(Windows.tumbling(Duration.ofNanos(10)))
                .aggregate(Aggregates.count())
                .to(Sink.committingTo(windows));

        publish(pipeline, mode, -3, 0, 0, 7, 12);

        assertThat(rows.allNs).containsExactly(-3L, 0L, 0L, 7L, 12L).isEqualTo(direct);
        assertThat(windows.allNs).containsExactly(-1L, 9L, 19L);
    }

    @ParameterizedTest
    @EnumSource
    void processingTimeIsNone(Mode mode) {
        Times windows = new Times();
        Pipeline pipeline = Pipeline.named("untimed");
        pipeline.input("in", SCHEMA)
                .window(Windows.tumbling(Duration.ofDays(1)))
                .aggregate(Aggregates.count())
                .to(Sink.committingTo(windows));

        publish(pipeline, mode, 1);

        assertThat(windows.allNs).containsExactly(Delivery.NO_TIME);
    }

    @Test
    void theRowsThatAnUpdateHandsOverKeepTheirs() {
        UnforcedRows copy = new UnforcedRows(1000);
        copy.clear();
        List<Long> timesNs = List.of(5L, Delivery.NO_TIME, -7L);
        timesNs.forEach(timeNs -> copy.passes(FlatRow.of(SCHEMA.newRow()), timeNs, 1, 0));
        List<Long> given = new ArrayList<>();

        UnforcedRows.give(copy.toBytes(), SCHEMA, (row, timeNs, sequence, revision, stampNs) -> given.add(timeNs));

        assertThat(given).isEqualTo(timesNs);
        assertThat(UnforcedRows.count(copy.toBytes())).isEqualTo(3);
    }

    /** The later rows are larger than a ring's slot, and than a small ring. */
    private static void publish(Pipeline pipeline, Mode mode, long... timesNs) {
        try (Job job = pipeline.start(mode.options())) {
            Publisher publisher = job.publisher("in");
            for (long timeNs : timesNs) {
                publisher.row().set(SCHEMA.longField("at"), timeNs).set(SCHEMA.stringField("text"), "x".repeat((int)
                                Math.max(0, timeNs * timeNs * 20)));
                publisher.publish();
            }
        }
    }
}
