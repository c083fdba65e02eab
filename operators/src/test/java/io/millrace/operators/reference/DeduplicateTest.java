package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Deduplication, within a span or of equal times alone. */
class DeduplicateTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    static List<Trial> small() {
        return Trials.of(KeyShape.ALL, List.of(0, 1, 6), DeduplicateTest::trial);
    }

    static List<Trial> large() {
        return List.of(trial(Feed.large(KeyShape.of(Domain.DENSE, Domain.SYMBOL), 0), 4, 0));
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, List.of(0, 1, 6), DeduplicateTest::trial);
    }

    private static Trial trial(Feed feed, int seconds, int number) {
        KeySelector keying =
                new KeySelector(Event.schema(feed.shape()), feed.shape().names());
        long withinNs = seconds * SECOND_NS;
        return new Trial("within " + seconds, new DeduplicateSpec(keying, withinNs), () -> new Unique(withinNs), feed);
    }

    private static final class Unique extends Reference {
        private final long withinNs;
        private final Map<List<Object>, List<Long>> passed = new HashMap<>();

        Unique(long withinNs) {
            this.withinNs = withinNs;
        }

        @Override
        void onRow(Event row) {
            List<Long> times = passed.computeIfAbsent(row.key(), unused -> new ArrayList<>());
            if (row.timeNs() < minus(reachedNs, withinNs)) {
                late(row);
            } else if (times.stream().allMatch(timeNs -> Math.abs(timeNs - row.timeNs()) > withinNs)) {
                times.add(row.timeNs());
                emit(row.values(), row.timeNs());
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }

        /** Those of which a row that is not late could still be a duplicate. */
        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(passed.keySet().stream()
                    .filter(key ->
                            passed.get(key).stream().anyMatch(timeNs -> timeNs + withinNs >= reachedNs - withinNs))
                    .collect(Collectors.toSet()));
        }
    }
}
