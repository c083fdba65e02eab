package io.millrace.operators.internal.transform;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** Passes on what a mapper makes of each row, at that row's time. */
public abstract class MapOperator extends CompiledStep {
    private final FlatRow out;
    private final RowMapper mapper;

    record Shape(int fixedWords) implements StepCompiler.Shape {}

    MapOperator(OperatorContext context, FlatRow out, RowMapper mapper, Edge next) {
        super(context, next);
        this.out = out;
        this.mapper = mapper;
    }

    public static Operator of(OperatorContext context, Schema output, RowMapper mapper, Edge next) {
        FlatRow out = context.newRow(output);
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        MapOperator.class,
                        new Shape(out.fixedWords()),
                        context,
                        out,
                        context.callable(RowMapper.class, mapper),
                        next);
    }

    abstract Shape shape();

    @PerStep(inlined = false)
    @Override
    public void onRow(FlatRow row, long timeNs) {
        FlatRow mapped;
        try {
            FlatRow own = out;
            own.reset(shape().fixedWords());
            mapped = Projection.checked(mapper.map(row, own), own);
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
