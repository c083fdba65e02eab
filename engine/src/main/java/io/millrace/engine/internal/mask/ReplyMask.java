package io.millrace.engine.internal.mask;

import io.millrace.engine.internal.graph.PipelineKey;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.mask.RowMasker;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Masks the results of a step's calls, before they are journaled. Any thread may use it. */
public final class ReplyMask {
    private final PipelineKey key;
    private final Schema schema;

    /** Made for the first reply, since a replay has none and needs no key. */
    private @Nullable RowMasker masker;

    public ReplyMask(PipelineKey key, Schema schema) {
        this.key = key;
        this.schema = schema;
    }

    /** A copy of the reply that stays valid. */
    public FlatRow copyOf(FlatRow reply) {
        FlatRow copy = reply.copy();
        return schema.hasMaskedFields() ? masked(copy) : copy;
    }

    /** A call that fetches a masked value may quote it as it fails. */
    public Throwable withheld(Throwable failure) {
        return schema.hasMaskedFields() && failure instanceof Exception problem
                ? InputMask.withheld(problem, "the call's result")
                : failure;
    }

    private synchronized FlatRow masked(FlatRow reply) {
        if (masker == null) {
            masker = new RowMasker(
                    key.require("a call's result has a masked field"), schema, schema, Set.of(), FlatRow.MAX_BYTES);
        }
        return masker.mask(reply).copy();
    }
}
