package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Look-backs over a span of time and a span of rows at once. */
class LookBackTest implements TrialTests.Small, TrialTests.Freeing {
    private static final long SPAN_NS = 9 * SECOND_NS;
    /** One fits a key's slot, and one outgrows it. */
    private static final List<Integer> SPAN_ROWS = List.of(11, 3, 11);

    private static final long LATENESS_NS = 5 * SECOND_NS;
    private static final long TTL_NS = 6 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(
                KeyShape.FEW,
                Measures.MERGING,
                (feed, measures, number) -> trial(feed, measures, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    /** One key, whose rows land behind hundreds of others. */
    static List<Trial> hot() {
        return Measures.MERGING.stream()
                .map(measures -> trial(hotFeed(false), measures, TTL_NS))
                .toList();
    }

    /** So many aggregates that keys' rows are packed: up to hundreds of them, or a few where one aggregate can't remove a row. */
    static List<Trial> many() {
        List<Measure> removable = List.of(
                Measure.count(),
                Measure.count("note"),
                Measure.sum("qty"),
                Measure.avg("price"),
                Measure.min("price"),
                Measure.max("score"),
                Measure.max("qty"),
                Measure.countDistinct("note"),
                Measure.countDistinct("score"),
                Measure.countDistinct("price"));
        List<Trial> trials = new ArrayList<>();
        KeyShape shape = KeyShape.FEW.get(0);
        for (List<Measure> all : List.of(removable, Reference.concat(removable, List.of(Measure.last("qty"))))) {
            Measures measures = new Measures(all.size() + " aggregates", false, all);
            Stream.of(Feed.small(shape, 4), Feed.small(shape, 9), Feed.small(shape, 2), Feed.dense(shape, all.size()))
                    .forEach(feed -> trials.add(trial(feed, measures, TTL_NS)));
        }
        trials.add(trial(new Feed(shape, 1, 900, 20, true, 1), new Measures("a hot key", false, removable), TTL_NS));
        return trials;
    }

    @ParameterizedTest
    @MethodSource("many")
    void manyAggregatesMatchTheirReference(Trial trial) throws IOException {
        trial.runOnce();
        trial.checkThatStateIsFreed();
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, Measures.MERGING, (feed, measures, number) -> trial(feed, measures, TTL_NS));
    }

    @ParameterizedTest
    @MethodSource("hot")
    void aHotKeyFarOutOfOrderMatchesItsReference(Trial trial) throws IOException {
        trial.runOnce();
        trial.checkThatStateIsFreed();
    }

    /** Tenths round differently in another order of adding. The key goes from far out of order back to in order. */
    @Test
    void aSumOfDoublesKeepsItsBitsThroughTheLogicalForm() {
        Feed feed = hotFeed(false);
        List<Input> inputs = new ArrayList<>(feed.inputs(List.of(Side.LEFT)));
        List<FlatRow> rows = Rig.rowsOf(Event.schema(feed.shape()), inputs);
        for (int lap = 1; lap <= 2; lap++) {
            long laterNs = (long) lap * feed.seconds() * SECOND_NS;
            hotFeed(true).inputs(List.of(Side.LEFT)).forEach(input -> inputs.add(input.later(laterNs)));
        }
        KeyedSpec spec = trial(feed, new Measures("tenths", false, List.of(Measure.sum("ratio"))), TTL_NS)
                .spec();

        try (PagePool pool = new PagePool(1 << 30)) {
            Rig.Setup setup = new Rig.Setup(spec, rows, new StepCompiler(), Rig.Code.SHARED, pool, new Random(1));
            Rig reloaded = new Rig(setup, 1);
            try (Rig undisturbed = new Rig(setup, 1)) {
                for (int i = 0; i < inputs.size(); i++) {
                    assertThat(reloaded.take(inputs.get(i))).isEqualTo(undisturbed.take(inputs.get(i)));
                    if (i % 97 == 0) {
                        try (Rig old = reloaded) {
                            reloaded = old.reload(1);
                        }
                    }
                }
            } finally {
                reloaded.close();
            }
        }
    }

    private static Feed hotFeed(boolean isInOrder) {
        return new Feed(KeyShape.FEW.get(0), 1, 1700, 20, isInOrder, 1);
    }

    private static Trial trial(Feed feed, Measures measures, long ttlNs) {
        int spanRows = SPAN_ROWS.get((int) (feed.seed() / 3 % SPAN_ROWS.size()));
        List<AggregateSpec> plain = measures.grouping(feed.shape()).aggregates();
        List<AggregateSpec> spanned = Reference.concat(
                plain.stream().map(each -> each.over(Duration.ofNanos(SPAN_NS))).toList(),
                plain.stream().map(each -> each.overRows(spanRows)).toList());
        return new Trial(
                measures + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                LookBackSpec.of(
                        Event.schema(feed.shape()), measures.grouping(feed.shape(), spanned), LATENESS_NS, ttlNs),
                () -> new LookingBack(measures, spanRows, new MortalRows(ttlNs)),
                feed);
    }

    private static final class LookingBack extends Reference {
        private final Measures measures;
        private final int spanRows;
        private final MortalRows byArrival;
        private final List<Event> all = new ArrayList<>();

        LookingBack(Measures measures, int spanRows, MortalRows byArrival) {
            this.spanRows = spanRows;
            this.measures = measures;
            this.byArrival = byArrival;
        }

        @Override
        void onRow(Event row) {
            if (row.timeNs() < minus(reachedNs, LATENESS_NS)) {
                late(row);
            } else if (admits(measures, List.of(), row)) {
                List<Event> arrived = concat(byArrival.before(row, reachedNs), List.of(row));
                byArrival.add(row, reachedNs);
                all.add(row);
                List<Event> recent = all.stream()
                        .filter(each -> each.timeNs() >= row.timeNs() - SPAN_NS && each.timeNs() <= row.timeNs())
                        .filter(each -> each.key().equals(row.key()))
                        .toList();
                List<Event> last = arrived.subList(Math.max(0, arrived.size() - spanRows), arrived.size());
                emit(concat(row.values(), concat(measures.over(recent), measures.over(last))), row.timeNs());
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }
    }
}
