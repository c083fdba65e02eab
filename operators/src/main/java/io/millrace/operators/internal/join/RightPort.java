package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Hands a join its right stream. It is generated for its step, so that it can be specialized as the join's left side is. */
abstract class RightPort implements Operator {
    private final Join join;

    /** What the port calls. */
    interface Join {
        void onRightRow(FlatRow row, long timeNs);

        void onRightWatermark(long watermarkNs, long silenceNs);
    }

    RightPort(Join join) {
        this.join = join;
    }

    static Operator of(StepCompiler compiler, Join join) {
        return compiler.newInstance(MethodHandles.lookup(), RightPort.class, null, join);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        join.onRightRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        join.onRightWatermark(watermarkNs, silenceNs);
    }
}
