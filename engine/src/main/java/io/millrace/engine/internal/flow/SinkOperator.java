package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The end of a chain of operators. */
abstract class SinkOperator implements Operator {
    private final RowTarget target;
    private final Trace trace;
    private final @Nullable Tally tally;

    SinkOperator(RowTarget target, Trace trace, @Nullable Tally tally) {
        this.target = target;
        this.trace = trace;
        this.tally = tally;
    }

    static Operator of(SinkNode node, RowTarget target, Trace trace, @Nullable Tally tally) {
        return node.compiler().newInstance(MethodHandles.lookup(), SinkOperator.class, null, target, trace, tally);
    }

    /** Compiled by itself, so that the user's sink is inlined whole however long the steps before it are. */
    @PerStep(inlined = false)
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (tally != null) {
            tally.add(row, trace.sequence());
        }
        target.accept(row, trace.sequence(), trace.revision(), trace.stampNs());
    }

    @Override
    public final void onWatermark(long watermarkNs, long silenceNs) {}

    @Override
    public final boolean needsWatermarks() {
        return false;
    }
}
