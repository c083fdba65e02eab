package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.reference.Input.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Left as-of joins that look forward, with and without a time to live. */
class ForwardAsOfTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 5 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, List.of(FOREVER_NS, TTL_NS), ForwardAsOfTest::trial);
    }

    static List<Trial> large() {
        return IntStream.range(0, 4)
                .mapToObj(seed ->
                        trial(Feed.dense(KeyShape.of(Domain.SYMBOL), seed), seed < 2 ? TTL_NS : FOREVER_NS, seed))
                .toList();
    }

    static List<Trial> freeing() {
        return Reference.concat(
                Trials.of(KeyShape.FEW, List.of(TTL_NS), ForwardAsOfTest::trial), large().subList(0, 1));
    }

    private static Trial trial(Feed feed, long ttlNs, int number) {
        long latenessNs = number % 2 * 4 * SECOND_NS;
        long horizonNs = (number % 3 - 1) * 2 * SECOND_NS;
        return new Trial(
                horizonNs / SECOND_NS + "s ahead, late by " + latenessNs / SECOND_NS
                        + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                new AsOfJoinSpec(
                        Pairs.pairing(feed.shape(), true, true), ttlNs, latenessNs, OptionalLong.of(horizonNs)),
                () -> new Forward(horizonNs, Math.min(ttlNs, Long.MAX_VALUE / 4), latenessNs),
                feed);
    }

    /** It never lets go of a right row. */
    private static final class Forward extends Reference {
        private final long horizonNs;
        private final long ttlNs;
        private final long latenessNs;
        private final long[] watermarksNs = {Long.MIN_VALUE, Long.MIN_VALUE};
        private final List<Event> rights = new ArrayList<>();

        /** Each left row that waits, and its best match so far. */
        private final Map<Event, Optional<Event>> waiting = new IdentityHashMap<>();

        /** The rows of each side before this time are late. */
        private final long[] closedNs = {Long.MIN_VALUE, Long.MIN_VALUE};

        Forward(long horizonNs, long ttlNs, long latenessNs) {
            this.horizonNs = horizonNs;
            this.ttlNs = ttlNs;
            this.latenessNs = latenessNs;
        }

        @Override
        void onRow(Event row) {
            if (row.timeNs() < closedNs[row.side().ordinal()]) {
                late(row);
            } else if (row.side() == Input.Side.RIGHT) {
                rights.add(row);
                waiting.replaceAll((left, best) -> best(left, Stream.concat(best.stream(), Stream.of(row))));
            } else if (Pairs.canMatch(row)) {
                waiting.put(row, best(row, rights.stream()));
            } else {
                answer(row, Optional.empty());
            }
            settle();
        }

        @Override
        OptionalLong onWatermark(Input.Mark mark) {
            long beforeNs = bothNs();
            watermarksNs[mark.side().ordinal()] = mark.timeNs();
            closedNs[0] = Math.max(closedNs[0], minus(bothNs(), latenessNs));
            closedNs[1] = Math.max(closedNs[1], minus(watermarksNs[1], latenessNs));
            settle();
            return bothNs() == Long.MIN_VALUE || (bothNs() == beforeNs && mark.side() == Input.Side.LEFT)
                    ? OptionalLong.empty()
                    : LongStream.concat(
                                    LongStream.of(minus(bothNs(), latenessNs)),
                                    waiting.keySet().stream().mapToLong(Event::timeNs))
                            .min();
        }

        /** A key's rows leave in order of time. Of the keys' first rows, that which is due first goes, and then the first to have come. */
        private void settle() {
            Map<List<Object>, TreeSet<Event>> due = waiting.keySet().stream()
                    .filter(left -> dueNs(left) <= closedNs[1])
                    .collect(Collectors.groupingBy(
                            Event::key, Collectors.toCollection(() -> new TreeSet<>(TimedJoinReference.BY_TIME))));
            while (!due.isEmpty()) {
                Event left = due.values().stream()
                        .map(TreeSet::first)
                        .min(Comparator.comparingLong(this::dueNs).thenComparingLong(Event::serial))
                        .orElseThrow();
                due.get(left.key()).remove(left);
                due.values().removeIf(TreeSet::isEmpty);
                answer(left, waiting.remove(left));
            }
        }

        private Optional<Event> best(Event left, Stream<Event> candidates) {
            return candidates
                    .filter(right -> right.timeNs() >= left.timeNs() + horizonNs
                            && right.timeNs() <= left.timeNs() + horizonNs + ttlNs)
                    .filter(right -> Pairs.shareKey(left, right))
                    .min(TimedJoinReference.BY_TIME);
        }

        private long dueNs(Event left) {
            return waiting.get(left).map(Event::timeNs).orElse(left.timeNs() + horizonNs + ttlNs + 1);
        }

        private long bothNs() {
            return Math.min(watermarksNs[0], watermarksNs[1]);
        }

        private void answer(Event left, Optional<Event> match) {
            if (left.payload().isPoison()) {
                bad(left);
            } else {
                emit(Pairs.of(left, match.map(Event::values).orElse(null)), left.timeNs());
            }
        }
    }
}
