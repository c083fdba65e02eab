package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.Window;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.row.Row;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Windows that a count or a condition fires, with and without a time to live. */
class TriggeredWindowTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 6 * SECOND_NS;

    /** The condition holds for a window this long. */
    private static final long FIRING_NS = 4 * SECOND_NS;

    /** The condition throws for a window of exactly this length. */
    private static final long FAILING_NS = 2 * SECOND_NS + 1;

    private static final long NO_COUNT = Long.MAX_VALUE;

    static List<Trial> small() {
        return Trials.of(
                KeyShape.ALL,
                Measures.ALL,
                (feed, measures, number) -> trial(
                        feed,
                        measures,
                        number % 2 == 0 ? NO_COUNT : 1 + number / 4 % 4,
                        number % 4 < 2 ? TTL_NS : FOREVER_NS));
    }

    static List<Trial> large() {
        return List.of(
                trial(Feed.large(KeyShape.of(Domain.DENSE), 0), Measures.COUNT, 2, FOREVER_NS),
                trial(Feed.large(KeyShape.of(Domain.SYMBOL), 1), Measures.CANDLE, 3, TTL_NS));
    }

    static List<Trial> freeing() {
        return Trials.of(
                KeyShape.FEW,
                Measures.ALL,
                (feed, measures, number) -> trial(feed, measures, number % 2 == 0 ? NO_COUNT : 3, TTL_NS));
    }

    private static Trial trial(Feed feed, Measures measures, long count, long ttlNs) {
        Supplier<RowPredicate> triggers = count == NO_COUNT ? () -> TriggeredWindowTest::isLongEnough : null;
        return new Trial(
                measures
                        + (count == NO_COUNT ? ", on a condition" : ", every " + count)
                        + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                new TriggeredSpec(count, triggers, null, measures.grouping(feed.shape()), true, ttlNs),
                () -> new Triggered(measures, count, new MortalRows(ttlNs)),
                feed);
    }

    private static boolean isLongEnough(Row result) {
        long lengthNs = result.get(result.schema().timestampField(Window.END))
                - result.get(result.schema().timestampField(Window.START));
        if (lengthNs == FAILING_NS) {
            throw new IllegalStateException(Payload.POISON);
        }
        return lengthNs >= FIRING_NS;
    }

    private static final class Triggered extends Reference {
        private final Measures measures;
        private final long count;
        private final MortalRows groups;

        Triggered(Measures measures, long count, MortalRows groups) {
            this.measures = measures;
            this.count = count;
            this.groups = groups;
        }

        @Override
        void onRow(Event row) {
            List<Event> earlier = groups.before(row, reachedNs);
            if (!admits(measures, earlier, row)) {
                return;
            }
            List<Event> rows = concat(earlier, List.of(row));
            long startNs = rows.stream().mapToLong(Event::timeNs).min().orElseThrow();
            long endNs = rows.stream().mapToLong(Event::timeNs).max().orElseThrow() + 1;
            if (count == NO_COUNT && endNs - startNs == FAILING_NS) {
                bad(row);
            } else if (count == NO_COUNT ? endNs - startNs >= FIRING_NS : rows.size() == count) {
                emitWindow(row.key(), startNs, endNs, measures.over(rows), 0);
                groups.remove(row.key());
            } else {
                groups.add(row, reachedNs);
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }

        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(groups.keys(reachedNs));
        }
    }
}
