package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.Input;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/**
 * Keeps the code that a warm-up has run from being inlined into a publisher. That would make the publisher too large to be inlined
 * into its caller, also once the job has turned to its specialized code.
 */
abstract class WarmCall implements RowIntake {
    private final RowIntake shared;

    WarmCall(RowIntake shared) {
        this.shared = shared;
    }

    static RowIntake of(Input input, RowIntake shared) {
        return input.node().compiler().newInstance(MethodHandles.lookup(), WarmCall.class, null, shared);
    }

    @PerStep(inlined = false)
    @Override
    public boolean tryOffer(FlatRow row) {
        return shared.tryOffer(row);
    }
}
