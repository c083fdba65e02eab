package io.millrace.operators.internal.spec;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;

/** Pairs each left row, at once, with its key's row in a table that the right stream keeps up to date. */
public record LookupJoinSpec(JoinDescriptor pairing, Updates updates) implements JoinSpec {

    /**
     * How the right stream changes the table.
     *
     * @param deletes the rows that remove their key
     * @param keepsLastValues whether a NULL leaves its field as it was
     */
    public record Updates(RowPredicate deletes, boolean keepsLastValues) {}

    @Override
    public String definition() {
        return Signatures.join(updates.keepsLastValues() ? "lookup join of last values" : "lookup join", pairing, 0);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("lookup-join", 2);
    }
}
