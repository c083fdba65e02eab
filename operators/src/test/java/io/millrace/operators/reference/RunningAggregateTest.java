package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Running aggregates and reducers, alone or after each row's own fields, with and without a time to live. */
class RunningAggregateTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 6 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(
                KeyShape.ALL,
                Measures.ALL,
                (feed, measures, number) ->
                        trial(feed, measures, number % 4 > 1, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    static List<Trial> large() {
        return List.of(
                trial(Feed.large(KeyShape.of(Domain.DENSE, Domain.SYMBOL), 0), Measures.COUNT, false, FOREVER_NS),
                trial(Feed.large(KeyShape.of(Domain.TEXT), 1), Measures.REDUCED, false, TTL_NS));
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, Measures.ALL, (feed, measures, number) -> trial(feed, measures, false, TTL_NS));
    }

    private static Trial trial(Feed feed, Measures measures, boolean keepsRows, long ttlNs) {
        return new Trial(
                measures + (keepsRows ? ", after the row" : "") + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                new RunningSpec(measures.grouping(feed.shape()), keepsRows ? Event.schema(feed.shape()) : null, ttlNs),
                () -> new Running(measures, keepsRows, new MortalRows(ttlNs)),
                feed);
    }

    private static final class Running extends Reference {
        private final Measures measures;
        private final boolean keepsRows;
        private final MortalRows groups;

        Running(Measures measures, boolean keepsRows, MortalRows groups) {
            this.measures = measures;
            this.keepsRows = keepsRows;
            this.groups = groups;
        }

        @Override
        void onRow(Event row) {
            List<Event> earlier = groups.before(row, reachedNs);
            if (admits(measures, earlier, row)) {
                groups.add(row, reachedNs);
                emit(
                        concat(keepsRows ? row.values() : row.key(), measures.over(concat(earlier, List.of(row)))),
                        row.timeNs());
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
