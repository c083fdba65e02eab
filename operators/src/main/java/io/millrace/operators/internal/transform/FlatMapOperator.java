package io.millrace.operators.internal.transform;

import io.millrace.operators.RowFlatMapper;
import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Passes on the rows that a function makes of each row, at that row's time. */
public abstract class FlatMapOperator extends CompiledStep {
    private final RowFlatMapper mapper;
    private final RowBuffer rows;
    private final Edge edge;

    FlatMapOperator(OperatorContext context, Schema output, RowFlatMapper mapper, Edge next) {
        super(context, next);
        this.mapper = context.callable(RowFlatMapper.class, mapper);
        this.rows = new RowBuffer(context.newRow(output));
        this.edge = next;
    }

    public static Operator of(OperatorContext context, Schema output, RowFlatMapper mapper, Edge next) {
        return context.compiler()
                .newInstance(MethodHandles.lookup(), FlatMapOperator.class, null, context, output, mapper, next);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        rows.clear(timeNs);
        try {
            mapper.flatMap(row, rows);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        rows.sendTo(edge);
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
