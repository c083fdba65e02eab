package io.millrace.operators.internal;

import io.millrace.operators.internal.key.KeyShare;
import io.millrace.state.internal.Persistent;
import java.util.List;

/** An operator whose store and fields go into checkpoints. */
public interface Stateful extends Persistent {
    /**
     * Fills this fresh operator with its share of the keys of others. They come from the same factory and one checkpoint, but were
     * partitioned another way, or stored rows of fewer fields. They are only read. It allocates.
     */
    void takeOver(List<Stateful> olds, KeyShare share);
}
