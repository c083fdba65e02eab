package io.millrace.operators.internal;

import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/**
 * Connects a step to its readers, and counts the rows that pass. A {@link CompiledStep} does both itself, to save a
 * call.
 */
public abstract class Edge implements Operator {
    private final Counter rows;
    private final Operator readers;

    Edge(Counter rows, Operator readers) {
        this.rows = rows;
        this.readers = readers;
    }

    public static Edge of(StepCompiler compiler, Counter rows, Operator readers) {
        return compiler.newInstance(MethodHandles.lookup(), Edge.class, null, rows, readers);
    }

    public final Counter rows() {
        return rows;
    }

    public final Operator readers() {
        return readers;
    }

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        rows.increment();
        readers.onRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        readers.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return readers.needsWatermarks();
    }
}
