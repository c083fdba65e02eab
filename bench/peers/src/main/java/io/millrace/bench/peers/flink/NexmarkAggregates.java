package io.millrace.bench.peers.flink;

import io.millrace.bench.peers.flink.NexmarkObjects.Arrival;
import io.millrace.bench.peers.flink.NexmarkObjects.Bid;
import io.millrace.bench.peers.flink.NexmarkObjects.Person;
import io.millrace.bench.workload.Nexmark;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.jspecify.annotations.Nullable;

/** The functions that {@link NexmarkStreams} folds its windows with, so that no window keeps its events. */
final class NexmarkAggregates {
    private NexmarkAggregates() {}

    /** A result, as the arguments of its digest. */
    record Answer(long id, long timeMs, long value) {
        long digest() {
            return Nexmark.digest(id, timeMs, value);
        }
    }

    /** An aggregate whose accumulator is its result. */
    private interface Fold<T, A> extends AggregateFunction<T, A, A> {
        @Override
        default A getResult(A accumulator) {
            return accumulator;
        }

        @Override
        default A merge(A one, A other) {
            throw new UnsupportedOperationException("only sessions merge");
        }
    }

    static final class Count implements Fold<Bid, long[]> {
        @Override
        public long[] createAccumulator() {
            return new long[1];
        }

        @Override
        public long[] add(Bid bid, long[] count) {
            count[0]++;
            return count;
        }

        @Override
        public long[] merge(long[] one, long[] other) {
            one[0] += other[0];
            return one;
        }
    }

    /** The answers that tie for the highest score. */
    static final class Leaders {
        final List<Answer> answers = new ArrayList<>();
        private long score = Long.MIN_VALUE;

        /** Whether an answer with this score belongs here. If it beats the others, they go. */
        private boolean admit(long candidate) {
            if (candidate > score) {
                score = candidate;
                answers.clear();
            }
            return candidate == score;
        }
    }

    static final class HighestBids implements Fold<Bid, Leaders> {
        @Override
        public Leaders createAccumulator() {
            return new Leaders();
        }

        @Override
        public Leaders add(Bid bid, Leaders leaders) {
            if (leaders.admit(bid.price)) {
                leaders.answers.add(answerOf(bid));
            }
            return leaders;
        }
    }

    static final class HighestCounts implements Fold<Answer, Leaders> {
        @Override
        public Leaders createAccumulator() {
            return new Leaders();
        }

        @Override
        public Leaders add(Answer count, Leaders leaders) {
            if (leaders.admit(count.value())) {
                leaders.answers.add(count);
            }
            return leaders;
        }
    }

    /** What a window has seen of one person. */
    static final class Sighting {
        @Nullable
        String name;

        boolean sells;
    }

    static final class Sightings implements Fold<Arrival, Sighting> {
        @Override
        public Sighting createAccumulator() {
            return new Sighting();
        }

        @Override
        public Sighting add(Arrival arrival, Sighting sighting) {
            if (arrival instanceof Person person) {
                sighting.name = person.name;
            } else {
                sighting.sells = true;
            }
            return sighting;
        }
    }

    static Answer answerOf(Bid bid) {
        return new Answer(bid.auction + bid.bidder, bid.timeMs, bid.price + bid.extra.length());
    }
}
