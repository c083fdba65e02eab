package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.join.Pairing;

/** Pairs each left row, at once, with its key's row in a table that the right stream keeps up to date. */
public record LookupJoinSpec(Pairing pairing, LookupJoinOperator.Updates updates) implements JoinSpec {
    @Override
    public Operator create(OperatorContext context, Edge next) {
        return LookupJoinOperator.of(context, this, next);
    }

    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return Signatures.join(updates.keepsLastValues() ? "lookup join of last values" : "lookup join", pairing, 0);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("lookup-join", 2);
    }
}
