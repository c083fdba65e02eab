package io.millrace.operators.internal.transform;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.transaction.Decider;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Runs a {@link CommitSpec}. */
public abstract class CommitOperator extends CompiledStep {
    private final RowPredicate predicate;
    private final Outcome[] guarded;
    private final Decider decider;

    CommitOperator(OperatorContext context, RowPredicate predicate, Edge next) {
        super(context, next);
        this.predicate = predicate;
        this.decider = context.decider();
        this.guarded = context.guarded().toArray(Outcome[]::new);
    }

    public static Operator of(OperatorContext context, RowPredicate predicate, Edge next) {
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        CommitOperator.class,
                        null,
                        context,
                        context.callable(RowPredicate.class, predicate),
                        next);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        boolean holds = false;
        Throwable failure = null;
        try {
            holds = predicate.test(row);
        } catch (Throwable cause) {
            failure = cause;
        }
        boolean commits = decider.commits(holds);
        if (failure != null && !commits) {
            context.reject(row, failure);
            return;
        }
        for (int i = 0; commits && i < guarded.length; i++) {
            guarded[i].confirm();
        }
        passed.increment();
        next.onRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return passesWatermarks;
    }
}
