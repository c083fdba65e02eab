package io.millrace.engine.internal.fluent;

import io.millrace.engine.AsOfJoin;
import io.millrace.engine.IntervalJoin;
import io.millrace.engine.LookupJoin;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.PairPredicate;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.UsersCallback;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.IntervalJoinSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kinds of join, each with its own options. */
public final class GraphJoins {
    private GraphJoins() {}

    /** A join for a front end, whose compiled code has an instance for each thread. */
    public interface Compiled {
        Compiled keepUnmatched();

        /** Names all the fields that the condition and the combiner read, so that rows which wait need keep no others. */
        Compiled keeping(JoinDescriptor.Kept fields);

        GraphStream compile(Schema output, Supplier<RowCombiner> combiners);
    }

    /** See {@link IntervalJoin}. */
    public record Interval(
            JoinSettings settings,
            Duration from,
            Duration to,
            Supplier<PairPredicate> condition,
            String conditionText,
            IntervalJoinSpec.Filters filters,
            boolean isByTtl)
            implements IntervalJoin, Compiled {
        @Override
        public Interval keepUnmatched() {
            return new Interval(settings.keepingUnmatched(), from, to, condition, conditionText, filters, isByTtl);
        }

        @Override
        public Interval keeping(JoinDescriptor.Kept fields) {
            return new Interval(settings.keeping(fields), from, to, condition, conditionText, filters, isByTtl);
        }

        @Override
        public Interval allowedLateness(Duration lateness) {
            return new Interval(settings.withLateness(lateness), from, to, condition, conditionText, filters, isByTtl);
        }

        @Override
        public Interval lateRowsTo(Sink left, Sink right) {
            return new Interval(
                    settings.withLateSinks(left, right), from, to, condition, conditionText, filters, isByTtl);
        }

        @Override
        public Interval where(PairPredicate further) {
            settings.left().stream().graph().note(further, "condition");
            PairPredicate earlier = condition.get();
            return where(
                    () -> (PairPredicate & UsersCallback)
                            (left, right) -> earlier.test(left, right) && further.test(left, right),
                    "");
        }

        /** Sets the whole condition, which a plan describes by its text. */
        public Interval where(Supplier<PairPredicate> conditions, String text) {
            return new Interval(settings, from, to, conditions, text, filters, isByTtl);
        }

        /** Takes the bounds as the times for which each side's rows live. */
        public Interval byTtl() {
            return new Interval(settings, from, to, condition, conditionText, filters, true);
        }

        public Interval filtering(IntervalJoinSpec.Filters early) {
            return new Interval(settings, from, to, condition, conditionText, early, isByTtl);
        }

        @Override
        public RowStream combine() {
            return settings.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            return compile(output, settings.noted(combiner));
        }

        @Override
        public GraphStream compile(Schema output, Supplier<RowCombiner> combiner) {
            String span = "from " + Durations.spell(from) + " to " + Durations.spell(to);
            return settings.add(
                    isByTtl ? "regular-join" : "interval-join",
                    (isByTtl
                                    ? "regular join, left rows live " + Durations.spell(to) + " and right rows "
                                            + Durations.spell(from.negated()) + ","
                                    : "interval join " + span)
                            + conditionText,
                    Set.of(Node.Trait.DELAYED, Node.Trait.MULTIPLIED),
                    output,
                    combiner,
                    pairing -> {
                        if (from.compareTo(to) > 0) {
                            throw new IllegalArgumentException(
                                    "the interval " + span + " is empty: give the earlier bound first");
                        }
                        long latenessNs = settings.checkTimed();
                        long fromNs = Durations.signedNs("the interval's start", from);
                        long toNs = Durations.signedNs("the interval's end", to);
                        return new IntervalJoinSpec(
                                pairing, fromNs, toNs, condition, conditionText, latenessNs, filters, isByTtl);
                    });
        }
    }

    /**
     * See {@link AsOfJoin}.
     *
     * @param horizon null unless it looks forward
     */
    public record AsOf(
            JoinSettings settings,
            @Nullable Duration ttl,
            @Nullable Duration horizon) implements AsOfJoin, Compiled {
        @Override
        public AsOf keepUnmatched() {
            return new AsOf(settings.keepingUnmatched(), ttl, horizon);
        }

        @Override
        public AsOf keeping(JoinDescriptor.Kept fields) {
            return new AsOf(settings.keeping(fields), ttl, horizon);
        }

        @Override
        public AsOf allowedLateness(Duration lateness) {
            return new AsOf(settings.withLateness(lateness), ttl, horizon);
        }

        @Override
        public AsOf lateRowsTo(Sink left, Sink right) {
            return new AsOf(settings.withLateSinks(left, right), ttl, horizon);
        }

        @Override
        public AsOf stateTtl(Duration timeToLive) {
            return new AsOf(settings, timeToLive, horizon);
        }

        @Override
        public AsOf forward(Duration after) {
            return new AsOf(settings, ttl, Objects.requireNonNull(after, "horizon"));
        }

        @Override
        public RowStream combine() {
            return settings.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            return compile(output, settings.noted(combiner));
        }

        @Override
        public GraphStream compile(Schema output, Supplier<RowCombiner> combiner) {
            return settings.add(
                    "as-of-join",
                    (horizon == null ? "as-of join" : "forward as-of join by " + Durations.spell(horizon))
                            + (ttl == null ? "" : ", state lives " + Durations.spell(ttl) + ","),
                    Set.of(Node.Trait.DELAYED),
                    output,
                    combiner,
                    pairing -> {
                        long latenessNs = settings.checkTimed();
                        long ttlNs =
                                ttl == null ? StateTtl.FOREVER_NS : Durations.nonNegativeNs("the time to live", ttl);
                        return new AsOfJoinSpec(
                                pairing,
                                ttlNs,
                                latenessNs,
                                horizon == null
                                        ? OptionalLong.empty()
                                        : OptionalLong.of(Durations.signedNs("the horizon", horizon)));
                    });
        }
    }

    /** See {@link LookupJoin}. */
    public record Lookup(JoinSettings settings, LookupJoinSpec.Updates updates) implements LookupJoin, Compiled {
        @Override
        public Lookup keepUnmatched() {
            return new Lookup(settings.keepingUnmatched(), updates);
        }

        /** A table stays whole, since users can read it. */
        @Override
        public Lookup keeping(JoinDescriptor.Kept fields) {
            return this;
        }

        @Override
        public Lookup deleteWhen(RowPredicate condition) {
            settings.left().stream().graph().note(condition, "condition");
            return new Lookup(settings, new LookupJoinSpec.Updates(condition, updates.keepsLastValues()));
        }

        /** For a table of {@linkplain GraphKeyedStream#currentResults current results}. */
        public Lookup deleteAtZero(LongField count) {
            return deleteWhen(row -> row.get(count) == 0);
        }

        @Override
        public Lookup keepLastValues() {
            return new Lookup(settings, new LookupJoinSpec.Updates(updates.deletes(), true));
        }

        @Override
        public RowStream combine() {
            return settings.combineWhole(this);
        }

        @Override
        public RowStream combine(Schema output, RowCombiner combiner) {
            Supplier<RowCombiner> combiners = settings.noted(combiner);
            return GraphChanges.formOf(settings.right().stream()).isPresent()
                    ? GraphChanges.lookUp(this, output, combiner)
                    : compile(output, combiners);
        }

        @Override
        public GraphStream compile(Schema output, Supplier<RowCombiner> combiner) {
            return settings.add(
                    "lookup-join",
                    "lookup join" + (updates.keepsLastValues() ? " of last values" : ""),
                    Set.of(),
                    output,
                    combiner,
                    pairing -> new LookupJoinSpec(pairing, updates));
        }
    }
}
