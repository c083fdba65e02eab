package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A checked look-back.
 *
 * @param output the stream's fields, then the aggregates
 * @param ttlNs for the spans that count rows
 */
public record LookBackSpec(Grouping grouping, Schema stream, Schema output, long latenessNs, long ttlNs)
        implements GroupingSpec {
    /** Above zero, so that a payment that is a little out of order still gets its result. */
    public static final Duration DEFAULT_LATENESS = Duration.ofMinutes(1);

    /** The name of a key's rows and caches in the logical form. */
    public static final String HISTORY = "history";

    /** Throws {@link IllegalArgumentException} for a look-back that makes no sense. */
    public static LookBackSpec of(Schema stream, Grouping grouping, long latenessNs, long ttlNs) {
        if (grouping.aggregates().isEmpty()) {
            throw new IllegalArgumentException("it has no aggregate: give one, such as count().over(ofMinutes(5))");
        }
        grouping.checkRoomFor(2);
        LookBackSpec spec = new LookBackSpec(grouping, stream, grouping.outputAfter(stream), latenessNs, ttlNs);
        if (spec.byLength(false).isEmpty() && ttlNs != StateTtl.FOREVER_NS) {
            throw new IllegalArgumentException("spans of time free their own state: leave stateTtl out");
        }
        return spec;
    }

    /** The aggregates over spans of time, by their nanoseconds, or those over rows, by their number. */
    public Map<Long, List<AggregateSpec>> byLength(boolean ofTime) {
        Map<Long, List<AggregateSpec>> byLength = new TreeMap<>();
        for (AggregateSpec aggregate : grouping.aggregates()) {
            AggregateSpec.Span span = aggregate.span();
            if (span == null) {
                throw new IllegalArgumentException(aggregate + " has no span: add over(duration) or overRows(n)");
            }
            Duration time = span.time();
            long length = time == null
                    ? span.rows()
                    : Durations.nonNegativeNs("the span of " + aggregate.computation(), time);
            if (time == null && length < 1) {
                throw new IllegalArgumentException(aggregate + " covers nothing: give at least 1 row");
            }
            if ((time != null) == ofTime) {
                byLength.computeIfAbsent(length, unused -> new ArrayList<>()).add(aggregate);
            }
        }
        return byLength;
    }

    /** Keeps the fields that the spans of time read, or those that the spans of rows do. */
    public RowTrimmer trimmer(boolean ofTime) {
        return new RowTrimmer(
                grouping.input(),
                byLength(ofTime).values().stream()
                        .flatMap(List::stream)
                        .flatMap(each -> each.computation().fields(grouping.input()).stream())
                        .toList());
    }

    /** The name under which the logical form has the state of the spans of time, or of rows. */
    public static String historyName(boolean ofTime) {
        return ofTime ? "byTime" : "byRows";
    }

    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public boolean statesLateness() {
        return latenessNs != DEFAULT_LATENESS.toNanos();
    }

    @Override
    public String definition() {
        return "look-back" + Signatures.grouping(grouping, ttlNs) + ", late by up to " + Signatures.length(latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("look-back", 2);
    }
}
