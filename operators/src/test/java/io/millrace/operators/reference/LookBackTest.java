package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Look-backs over a span of time and a span of rows at once. */
class LookBackTest {
    private static final long SPAN_NS = 9 * SECOND_NS;
    private static final int SPAN_ROWS = 11;
    private static final long LATENESS_NS = 5 * SECOND_NS;
    private static final long TTL_NS = 6 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(
                KeyShape.FEW,
                Measures.MERGING,
                (feed, measures, number) -> trial(feed, measures, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, Measures.MERGING, (feed, measures, number) -> trial(feed, measures, TTL_NS));
    }

    @ParameterizedTest
    @MethodSource("small")
    void matchesItsReference(Trial trial) throws IOException {
        trial.runEveryWay();
    }

    @ParameterizedTest
    @MethodSource("freeing")
    void freesItsState(Trial trial) {
        trial.checkThatStateIsFreed();
    }

    private static Trial trial(Feed feed, Measures measures, long ttlNs) {
        List<AggregateSpec> plain = measures.grouping(feed.shape()).aggregates();
        List<AggregateSpec> spanned = Reference.concat(
                plain.stream().map(each -> each.over(Duration.ofNanos(SPAN_NS))).toList(),
                plain.stream().map(each -> each.overRows(SPAN_ROWS)).toList());
        return new Trial(
                measures + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                LookBackSpec.of(
                        Event.schema(feed.shape()), measures.grouping(feed.shape(), spanned), LATENESS_NS, ttlNs),
                () -> new LookingBack(measures, new MortalRows(ttlNs)),
                feed);
    }

    private static final class LookingBack extends Reference {
        private final Measures measures;
        private final MortalRows byArrival;
        private final List<Event> all = new ArrayList<>();

        LookingBack(Measures measures, MortalRows byArrival) {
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
                List<Event> last = arrived.subList(Math.max(0, arrived.size() - SPAN_ROWS), arrived.size());
                emit(concat(row.values(), concat(measures.over(recent), measures.over(last))), row.timeNs());
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }
    }
}
