package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.reference.Input.Event;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Left as-of joins, with and without a time to live. */
class AsOfJoinTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 5 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, List.of(FOREVER_NS, TTL_NS), AsOfJoinTest::trial);
    }

    static List<Trial> large() {
        return IntStream.range(0, 4)
                .mapToObj(seed ->
                        trial(Feed.dense(KeyShape.of(Domain.SYMBOL), seed), seed < 2 ? TTL_NS : FOREVER_NS, seed))
                .toList();
    }

    static List<Trial> freeing() {
        return Reference.concat(Trials.of(KeyShape.FEW, List.of(TTL_NS), AsOfJoinTest::trial), large().subList(0, 2));
    }

    private static Trial trial(Feed feed, long ttlNs, int number) {
        long latenessNs = number % 2 * 4 * SECOND_NS;
        return new Trial(
                "late by " + latenessNs / SECOND_NS + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                new AsOfJoinSpec(Pairs.pairing(feed.shape(), true, true), ttlNs, latenessNs),
                () -> new AsOf(ttlNs, latenessNs),
                feed);
    }

    private static final class AsOf extends TimedJoinReference {
        private final long ttlNs;
        private final TreeSet<Event> waiting = new TreeSet<>(BY_TIME);

        AsOf(long ttlNs, long latenessNs) {
            super(latenessNs, 0);
            this.ttlNs = ttlNs;
        }

        @Override
        void onLeft(Event left) {
            waiting.add(left);
            settle();
        }

        @Override
        void settle() {
            while (!waiting.isEmpty() && waiting.first().timeNs() < rightClosedNs) {
                Event left = waiting.pollFirst();
                Optional<Event> latest = rights.stream()
                        .filter(right -> right.timeNs() <= left.timeNs() && left.timeNs() - right.timeNs() <= ttlNs)
                        .filter(right -> Pairs.shareKey(left, right))
                        .max(BY_TIME);
                if (left.payload().isPoison()) {
                    bad(left);
                } else {
                    emit(Pairs.of(left, latest.map(Event::values).orElse(null)), left.timeNs());
                }
            }
        }
    }
}
