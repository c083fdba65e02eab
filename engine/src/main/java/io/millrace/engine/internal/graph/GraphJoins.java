package io.millrace.engine.internal.graph;

import io.millrace.engine.AsOfJoin;
import io.millrace.engine.IntervalJoin;
import io.millrace.engine.LookupJoin;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.operators.PairPredicate;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.join.AsOfJoinOperator;
import io.millrace.operators.internal.join.IntervalJoinOperator;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.key.KeyTable;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The kinds of join, each with its own options. */
final class GraphJoins {
    private GraphJoins() {}

    record Interval(JoinParts parts, Duration from, Duration to, PairPredicate condition) implements IntervalJoin {
        @Override
        public IntervalJoin keepUnmatched() {
            return new Interval(parts.keepingUnmatched(), from, to, condition);
        }

        @Override
        public IntervalJoin allowedLateness(Duration lateness) {
            return new Interval(parts.withLateness(lateness), from, to, condition);
        }

        @Override
        public IntervalJoin lateRowsTo(Sink left, Sink right) {
            return new Interval(parts.withLateSinks(left, right), from, to, condition);
        }

        @Override
        public IntervalJoin where(PairPredicate further) {
            parts.left().stream().graph().note(further, "condition");
            return new Interval(
                    parts, from, to, (left, right) -> condition.test(left, right) && further.test(left, right));
        }

        @Override
        public RowStream combine() {
            return parts.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            String span = "from " + Durations.spell(from) + " to " + Durations.spell(to);
            return parts.add(
                    "interval-join",
                    "interval join " + span,
                    Set.of(Node.Trait.DELAYED, Node.Trait.MULTIPLIED),
                    output,
                    combiner,
                    pairing -> {
                        if (from.compareTo(to) > 0) {
                            throw new IllegalArgumentException(
                                    "the interval " + span + " is empty: give the earlier bound first");
                        }
                        long latenessNs = parts.checkTimed();
                        IntervalJoinOperator.Bounds bounds = new IntervalJoinOperator.Bounds(
                                Durations.signedNs("the interval's start", from),
                                Durations.signedNs("the interval's end", to),
                                condition);
                        return (context, next) -> new IntervalJoinOperator(context, pairing, bounds, latenessNs, next);
                    });
        }
    }

    record AsOf(JoinParts parts, @Nullable Duration ttl) implements AsOfJoin {
        @Override
        public AsOfJoin keepUnmatched() {
            return new AsOf(parts.keepingUnmatched(), ttl);
        }

        @Override
        public AsOfJoin allowedLateness(Duration lateness) {
            return new AsOf(parts.withLateness(lateness), ttl);
        }

        @Override
        public AsOfJoin lateRowsTo(Sink left, Sink right) {
            return new AsOf(parts.withLateSinks(left, right), ttl);
        }

        @Override
        public AsOfJoin stateTtl(Duration timeToLive) {
            return new AsOf(parts, timeToLive);
        }

        @Override
        public RowStream combine() {
            return parts.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            return parts.add(
                    "as-of-join",
                    "as-of join" + (ttl == null ? "" : ", state lives " + Durations.spell(ttl) + ","),
                    Set.of(Node.Trait.DELAYED),
                    output,
                    combiner,
                    pairing -> {
                        long latenessNs = parts.checkTimed();
                        long ttlNs =
                                ttl == null ? KeyTable.FOREVER_NS : Durations.nonNegativeNs("the time to live", ttl);
                        return (context, next) -> new AsOfJoinOperator(context, pairing, ttlNs, latenessNs, next);
                    });
        }
    }

    record Lookup(JoinParts parts, LookupJoinOperator.Updates updates) implements LookupJoin {
        @Override
        public LookupJoin keepUnmatched() {
            return new Lookup(parts.keepingUnmatched(), updates);
        }

        @Override
        public LookupJoin deleteWhen(RowPredicate condition) {
            parts.left().stream().graph().note(condition, "condition");
            return new Lookup(parts, new LookupJoinOperator.Updates(condition, updates.keepsLastValues()));
        }

        @Override
        public LookupJoin keepLastValues() {
            return new Lookup(parts, new LookupJoinOperator.Updates(updates.deletes(), true));
        }

        @Override
        public RowStream combine() {
            return parts.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            return parts.add(
                    "lookup-join",
                    "lookup join" + (updates.keepsLastValues() ? " of last values" : ""),
                    Set.of(),
                    output,
                    combiner,
                    pairing -> (context, next) -> new LookupJoinOperator(context, pairing, updates, next));
        }
    }
}
