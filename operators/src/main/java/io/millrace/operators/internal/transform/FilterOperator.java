package io.millrace.operators.internal.transform;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Passes on the rows that a predicate accepts. */
public abstract class FilterOperator extends CompiledStep {
    private final RowPredicate predicate;

    FilterOperator(OperatorContext context, RowPredicate predicate, Edge next) {
        super(context, next);
        this.predicate = predicate;
    }

    public static Operator of(OperatorContext context, RowPredicate predicate, Edge next) {
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        FilterOperator.class,
                        null,
                        context,
                        context.callable(RowPredicate.class, predicate),
                        next);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        boolean passes;
        try {
            passes = predicate.test(row);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (passes) {
            passed.increment();
            next.onRow(row, timeNs);
        }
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
