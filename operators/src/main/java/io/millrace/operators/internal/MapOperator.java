package io.millrace.operators.internal;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Passes on what a mapper makes of each row, at that row's time. */
public abstract class MapOperator extends CompiledStep {
    private final FlatRow out;
    private final RowMapper mapper;

    MapOperator(OperatorContext context, FlatRow out, RowMapper mapper, Edge next) {
        super(context, next);
        this.out = out;
        this.mapper = mapper;
    }

    public static Operator of(OperatorContext context, Schema output, RowMapper mapper, Edge next) {
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(), MapOperator.class, null, context, context.newRow(output), mapper, next);
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        FlatRow mapped;
        try {
            mapped = Projection.checked(mapper.map(row, out.clear()), out);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (mapped != null) {
            passed.increment();
            next.onRow(mapped, timeNs);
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
