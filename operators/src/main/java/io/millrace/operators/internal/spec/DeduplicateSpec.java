package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.key.Expiry;
import io.millrace.operators.internal.key.Keying;
import java.util.List;

/** Drops a row if one of its key has passed within a span of its time. */
public record DeduplicateSpec(Keying keying, long withinNs) implements KeyedSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return "deduplicate" + Signatures.keys(keying.keys(), Expiry.FOREVER_NS) + " within "
                + Signatures.length(withinNs);
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("deduplicate", 2);
    }

    @Override
    public String signature() {
        return definition() + " of " + keying.columns();
    }

    @Override
    public List<Keying> keyings() {
        return List.of(keying);
    }

    @Override
    public boolean showsState() {
        return false;
    }
}
