package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Windows;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test job shows up a function that keeps a row past its call. */
class KeptRowTest {
    private static final Schema TRADE =
            Schema.builder().string("symbol").int64("size").build();
    private static final LongField SIZE = TRADE.longField("size");

    enum Callback {
        FILTER((rows, keep) -> rows.filter(row -> {
            keep.accept(row);
            return true;
        })),
        PEEK(RowStream::peek),
        MAP((rows, keep) -> rows.map(TRADE, (in, out) -> {
            keep.accept(in);
            return in;
        })),
        FLAT_MAP((rows, keep) -> rows.flatMap(TRADE, (in, out) -> {
            keep.accept(in);
            out.add(in);
        })),
        KEY((rows, keep) -> rows.keyBy(Schema.builder().int64("own").build(), (in, key) -> keep.accept(in))
                .process(TRADE, (row, key, out) -> out.add().set(SIZE, 7))),
        PROCESS((rows, keep) -> rows.keyBy("symbol").process(TRADE, (row, key, out) -> {
            keep.accept(row);
            out.add(row);
        })),
        REDUCE((rows, keep) -> rows.keyBy("symbol")
                .reduce(Schema.builder().int64("size").build(), (previous, row, next) -> {
                    keep.accept(row);
                    next.set(next.schema().longField("size"), row.get(SIZE));
                })),
        WINDOW((rows, keep) -> rows.keyBy("symbol")
                .window(Windows.counting(1))
                .apply(TRADE, (startNs, endNs, all, out) -> {
                    keep.accept(all.get(0));
                    out.add(all.get(0));
                }));

        final BiFunction<RowStream, Consumer<Row>, RowStream> step;

        Callback(BiFunction<RowStream, Consumer<Row>, RowStream> step) {
            this.step = step;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKeptRowThrowsAndItsCopyDoesNot(Callback callback) {
        List<Row> kept = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("kept");
        callback.step
                .apply(pipeline.input("trades", TRADE), row -> kept.addAll(List.of(row, row.copy())))
                .to(row -> {});

        try (TestJob job = TestJob.start(pipeline)) {
            assertThat(job.send("trades", "ACME", 7L).drain("sink"))
                    .singleElement()
                    .satisfies(row -> assertThat(row.toMap()).containsEntry("size", 7L));
        }

        assertThat(kept.get(1).get(SIZE)).isEqualTo(7);
        Row stale = kept.get(0);
        for (Runnable use : List.<Runnable>of(() -> stale.get(SIZE), stale::copy, stale::toMap, stale::toString)) {
            assertThatThrownBy(use::run).isInstanceOf(AssertionError.class).hasMessageContaining("keep row.copy()");
        }
    }

    @Test
    void passingAKeptRowOnFailsTheJobThoughBadRowsAreDropped() {
        List<Row> kept = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("kept").onBadRow(FailurePolicy.drop());
        pipeline.input("trades", TRADE)
                .flatMap(TRADE, (in, out) -> {
                    kept.forEach(out::add);
                    kept.add(in);
                })
                .to(row -> {});
        TestJob job = TestJob.start(pipeline).send("trades", "ACME", 1L);

        assertThatThrownBy(() -> job.send("trades", "ACME", 2L))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("was used after the call");
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
    }
}
