package io.millrace.operators.internal.transform;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.CompiledStep;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.spec.RulesSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.RuleHits;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RulesSpec}. A hit counts only after the row has gone on, since a later step may yet find it bad. */
public abstract class RulesOperator extends CompiledStep {
    private final RowMapper tests;
    private final RuleArray names;
    private final FlatRow out;
    private final RuleHits hits;
    private final @Nullable Outcome outcome;

    RulesOperator(OperatorContext context, RulesSpec spec, Edge next) {
        super(context, next);
        this.tests = context.callable(RowMapper.class, spec.tests().get());
        this.names = new RuleArray(spec);
        this.out = context.newRow(spec.output());
        this.hits = context.ruleHits();
        this.outcome = context.outcome();
    }

    public static Operator of(OperatorContext context, RulesSpec spec, Edge next) {
        return context.compiler().newInstance(MethodHandles.lookup(), RulesOperator.class, null, context, spec, next);
    }

    /** Gives the rows that the step would, and counts nothing. One thread owns it. */
    public static RowMapper mapperOf(RulesSpec spec) {
        RowMapper own = spec.tests().get();
        RuleArray array = new RuleArray(spec);
        return (row, writer) -> {
            own.map(row, array.bits.clear());
            array.write(FlatRow.of(row), FlatRow.of(writer));
            return writer;
        };
    }

    @PerStep(inlined = false)
    @Override
    public void onRow(FlatRow row, long timeNs) {
        int first;
        try {
            tests.map(row, names.bits.clear());
            first = names.write(row, out);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        passed.increment();
        Outcome own = outcome;
        if (own != null) {
            own.begin();
        }
        next.onRow(out, timeNs);
        if (own == null || own.isKept()) {
            for (int rule = first; rule >= 0; rule = names.next(rule + 1)) {
                hits.add(rule, out, timeNs);
            }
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
