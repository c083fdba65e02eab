package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The end of a chain of operators. */
abstract class SinkOperator implements Operator {
    private final RowTarget target;
    private final EntryContext entryContext;
    private final @Nullable SinkDigest sinkDigest;

    SinkOperator(RowTarget target, EntryContext entryContext, @Nullable SinkDigest sinkDigest) {
        this.target = target;
        this.entryContext = entryContext;
        this.sinkDigest = sinkDigest;
    }

    static Operator of(SinkNode node, RowTarget target, EntryContext entryContext, @Nullable SinkDigest sinkDigest) {
        return node.compiler()
                .newInstance(MethodHandles.lookup(), SinkOperator.class, null, target, entryContext, sinkDigest);
    }

    /** Compiled by itself, so that the user's sink is inlined whole however long the steps before it are. */
    @PerStep(inlined = false)
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (sinkDigest != null) {
            sinkDigest.add(row, entryContext.sequence());
        }
        target.accept(row, timeNs, entryContext.sequence(), entryContext.revision(), entryContext.stampNs());
    }

    @Override
    public final void onWatermark(long watermarkNs, long silenceNs) {}

    @Override
    public final boolean needsWatermarks() {
        return false;
    }
}
