package io.millrace.operators.internal.join;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Emits a left row's single result, with or without a match. */
final class JoinOutput {
    final RowCombiner combiner;

    private final OperatorContext context;
    private final JoinDescriptor pairing;
    private final Operator next;
    private final FlatRow nulls;
    private final FlatRow out;

    JoinOutput(OperatorContext context, JoinDescriptor pairing, Operator next) {
        this.context = context;
        this.pairing = pairing;
        this.combiner = context.callable(RowCombiner.class, pairing.combiners().get());
        this.next = next;
        this.nulls = context.newRow(pairing.right().schema());
        this.out = context.newRow(pairing.output());
    }

    void emit(FlatRow left, @Nullable FlatRow right, long timeNs) {
        if (right == null && !pairing.keepsUnmatched()) {
            return;
        }
        try {
            combiner.combine(left, right == null ? nulls : right, out.clear());
        } catch (Throwable cause) {
            context.reject(left, cause);
            return;
        }
        next.onRow(out, timeNs);
    }
}
