package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.keyedstate.StateTtl;

/** Pairs each left row with its key's latest right row at or before its time. */
public record AsOfJoinSpec(JoinDescriptor pairing, long ttlNs, long latenessNs) implements JoinSpec {
    @Override
    public String definition() {
        return Signatures.join(
                "as-of join" + (ttlNs == StateTtl.FOREVER_NS ? "" : ", state lives " + Signatures.length(ttlNs) + ","),
                pairing,
                latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("as-of-join", 2);
    }

    @Override
    public boolean showsState() {
        return false;
    }
}
