package io.millrace.engine.internal.publish;

import io.millrace.engine.internal.input.JobInput;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/**
 * Keeps the code that a warm-up has run from being inlined into a publisher. That would make the publisher too large to be inlined
 * into its caller, also once the job has turned to its specialized code.
 */
public abstract class InliningBarrier implements RowChannel {
    private final RowChannel shared;

    InliningBarrier(RowChannel shared) {
        this.shared = shared;
    }

    public static RowChannel of(JobInput input, RowChannel shared) {
        return input.node().compiler().newInstance(MethodHandles.lookup(), InliningBarrier.class, null, shared);
    }

    @PerStep(inlined = false)
    @Override
    public boolean tryOffer(FlatRow row) {
        return shared.tryOffer(row);
    }
}
