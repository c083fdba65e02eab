package io.millrace.operators.internal.spec;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;
import java.util.function.Supplier;

/**
 * Pairs rows of equal key where the right one's time minus the left one's lies within bounds, and a condition holds.
 *
 * @param conditionText the condition as a front end writes it; empty for a user's function
 */
public record IntervalJoinSpec(
        JoinDescriptor pairing,
        long fromNs,
        long toNs,
        Supplier<PairPredicate> conditions,
        String conditionText,
        long latenessNs)
        implements JoinSpec {
    @Override
    public String definition() {
        return Signatures.join(
                "interval join from " + Signatures.length(fromNs) + " to " + Signatures.length(toNs) + conditionText,
                pairing,
                latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("interval-join", 1);
    }

    @Override
    public boolean showsState() {
        return false;
    }
}
