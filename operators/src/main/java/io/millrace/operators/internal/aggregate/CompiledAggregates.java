package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** An {@link AggregateLayout}'s code in a class of its own, for an operator that is not a generated class. */
public abstract class CompiledAggregates {
    record Shape(AggregateLayout layout, Schema output) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            layout.implementAdd(subclass, "add");
            layout.implementWrite(subclass, "write", output);
            layout.implementMerge(subclass, "merge");
            layout.implementRemove(subclass, "remove");
        }
    }

    static CompiledAggregates of(StepCompiler compiler, AggregateLayout layout, Schema output) {
        return compiler.newInstance(MethodHandles.lookup(), CompiledAggregates.class, new Shape(layout, output));
    }

    public abstract void add(Aggregator aggregator, FlatRow values, long timeNs, long pointer, long address);

    public abstract void write(Aggregator aggregator, long pointer, long address, FlatRow out);

    public abstract void remove(Aggregator aggregator, FlatRow values, long pointer, Accumulator.Rest rest);

    abstract void merge(Aggregator aggregator, long pointer, long target, long sourcePointer, long source);
}
