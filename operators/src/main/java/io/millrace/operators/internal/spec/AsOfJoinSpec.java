package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.join.Pairing;
import io.millrace.operators.internal.key.Expiry;

/** Pairs each left row with its key's latest right row at or before its time. */
public record AsOfJoinSpec(Pairing pairing, long ttlNs, long latenessNs) implements JoinSpec {
    @Override
    public String definition() {
        return Signatures.join(
                "as-of join" + (ttlNs == Expiry.FOREVER_NS ? "" : ", state lives " + Signatures.length(ttlNs) + ","),
                pairing,
                latenessNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("as-of-join", 1);
    }

    @Override
    public boolean showsState() {
        return false;
    }
}
