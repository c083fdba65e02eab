package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.reference.Input.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Interval joins with a further condition. */
class IntervalJoinTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    /** In seconds. */
    private record Bounds(int from, int to) {}

    static List<Trial> small() {
        return Trials.of(
                KeyShape.FEW,
                List.of(new Bounds(-2, 3), new Bounds(1, 4), new Bounds(-5, -1)),
                (feed, bounds, number) -> trial(feed, bounds, number, number % 3 > 0));
    }

    static List<Trial> large() {
        return IntStream.range(0, 4)
                .mapToObj(seed ->
                        trial(Feed.dense(KeyShape.of(Domain.SYMBOL), seed), new Bounds(-1, seed / 2), seed, seed < 2))
                .toList();
    }

    static List<Trial> freeing() {
        return Reference.concat(small(), large().subList(1, 2));
    }

    private static Trial trial(Feed feed, Bounds bounds, int number, boolean isLeft) {
        long fromNs = bounds.from * SECOND_NS;
        long toNs = bounds.to * SECOND_NS;
        long latenessNs = number % 2 * 4 * SECOND_NS;
        PairPredicate condition = (left, right) -> agree(Payload.serialOf(left), Payload.serialOf(right));
        return new Trial(
                (isLeft ? "left " : "") + bounds + ", late by " + latenessNs / SECOND_NS,
                new IntervalJoinSpec(
                        Pairs.pairing(feed.shape(), isLeft, false),
                        fromNs,
                        toNs,
                        () -> condition,
                        "",
                        latenessNs,
                        IntervalJoinSpec.Filters.NONE),
                () -> new Intervals(fromNs, toNs, latenessNs, isLeft),
                feed);
    }

    private static boolean agree(long leftSerial, long rightSerial) {
        return (leftSerial + rightSerial) % 3 != 0;
    }

    private static final class Intervals extends TimedJoinReference {
        private final long fromNs;
        private final long toNs;
        private final boolean isLeft;
        private final List<Event> lefts = new ArrayList<>();
        private final TreeSet<Event> unmatched = new TreeSet<>(BY_TIME);

        Intervals(long fromNs, long toNs, long latenessNs, boolean isLeft) {
            super(latenessNs, Math.max(toNs, 0));
            this.isLeft = isLeft;
            this.fromNs = fromNs;
            this.toNs = toNs;
        }

        @Override
        void onLeft(Event left) {
            if (!Pairs.canMatch(left)) {
                giveUp(left);
                return;
            }
            lefts.add(left);
            unmatched.add(left);
            rights.stream().filter(right -> match(left, right)).sorted(BY_TIME).forEach(right -> pair(left, right));
            settle();
        }

        @Override
        void onRight(Event right) {
            lefts.stream().filter(left -> match(left, right)).sorted(BY_TIME).forEach(left -> pair(left, right));
        }

        @Override
        void settle() {
            while (!unmatched.isEmpty() && unmatched.first().timeNs() + toNs < closedNs) {
                Event left = unmatched.pollFirst();
                giveUp(left);
            }
        }

        private void giveUp(Event left) {
            if (isLeft) {
                emit(Pairs.of(left, null), left.timeNs());
            }
        }

        private boolean match(Event left, Event right) {
            long distanceNs = right.timeNs() - left.timeNs();
            return distanceNs >= fromNs
                    && distanceNs <= toNs
                    && agree(left.serial(), right.serial())
                    && Pairs.shareKey(left, right);
        }

        private void pair(Event left, Event right) {
            unmatched.remove(left);
            emit(Pairs.of(left, right.values()), left.timeNs());
        }
    }
}
