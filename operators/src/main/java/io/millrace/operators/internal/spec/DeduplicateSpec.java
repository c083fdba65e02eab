package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import java.util.List;

/** Drops a row if another with the same key, within a span of its time, has passed. */
public record DeduplicateSpec(KeySelector keying, long withinNs) implements KeyedSpec {
    @Override
    public boolean isCompiled() {
        return true;
    }

    @Override
    public String definition() {
        return "deduplicate" + Signatures.keys(keying.keys(), StateTtl.FOREVER_NS) + " within "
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
    public List<KeySelector> keyings() {
        return List.of(keying);
    }

    @Override
    public boolean showsState() {
        return false;
    }
}
