package io.millrace.operators.internal.analytic;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.logical.OptionalRows;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.spec.RecurrenceSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Computes a key's next state from its row and its last state, and adds some of that state to the row. A key's value is the state's cell. */
public abstract class RecurrenceOperator extends AnalyticStep {
    /**
     * Straight-line code needs two constants per result, and a class has room for only some thousands. More results
     * than this are copied in a loop.
     */
    private static final int MAX_STRAIGHT_RESULTS = 256;

    private final RowCombiner combiner;
    private final OptionalRows cells;
    private final FlatRow view;
    private final FlatRow first;
    private final FlatRow scratch;

    /** @param results the fields of the state that are added */
    record Shape(Frame frame, boolean isInSlot, List<Column> results) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            frame.writeMethods(subclass, isInSlot);
            Column[] targets = Column.allOf(frame.widening().output());
            int firstAdded = targets.length - results.size();
            if (results.size() > MAX_STRAIGHT_RESULTS) {
                ManyResults many = new ManyResults(
                        results.toArray(Column[]::new), Arrays.copyOfRange(targets, firstAdded, targets.length));
                subclass.implement(
                        "addResults",
                        code -> code.run(code.call(
                                code.constant(many, ManyResults.class), "copy", code.argument(0), code.argument(1))));
                return;
            }
            subclass.implement(
                    "addResults",
                    IntStream.range(0, results.size())
                            .<Consumer<MethodCode>>mapToObj(i -> code -> code.run(code.call(
                                    code.argument(1),
                                    "putFrom",
                                    code.constant(targets[firstAdded + i], Column.class),
                                    code.argument(0),
                                    code.constant(results.get(i), Column.class))))
                            .toList());
        }
    }

    /** Copies results in a loop. Immutable. */
    static final class ManyResults {
        private final Column[] sources;
        private final Column[] targets;

        ManyResults(Column[] sources, Column[] targets) {
            this.sources = sources;
            this.targets = targets;
        }

        public void copy(FlatRow state, FlatRow wider) {
            for (int i = 0; i < sources.length; i++) {
                wider.putFrom(targets[i], state, sources[i]);
            }
        }
    }

    RecurrenceOperator(OperatorContext context, RecurrenceSpec spec, Schema stored, Edge next) {
        super(context, spec, next);
        this.combiner = spec.combiners().get();
        this.cells = OptionalRows.of(store, stored, 1);
        this.view = FlatRow.view(stored);
        this.first = context.newRow(spec.state());
        this.scratch = context.newRow(spec.state());
    }

    public static Operator of(OperatorContext context, RecurrenceSpec spec, Edge next) {
        Schema stored = context.stored(spec.state());
        OptionalRows cells = OptionalRows.of(context.store(), stored, 1);
        Shape shape = new Shape(
                Frame.of(context, spec, cells.cellBytes()),
                cells.cells().inPlace(),
                spec.results().stream()
                        .map(index -> Column.of(spec.state().fields().get(index)))
                        .toList());
        return context.compiler()
                .newInstance(MethodHandles.lookup(), RecurrenceOperator.class, shape, context, spec, stored, next);
    }

    abstract void addResults(FlatRow state, FlatRow wider);

    @PerStep
    @Override
    boolean answer(FlatRow row, long timeNs, long key) {
        combiner.combine(row, OptionalRows.isSet(key) ? cells.read(key, addressOf(key), view) : first, scratch.clear());
        addResults(scratch, out);
        return true;
    }

    @PerStep
    @Override
    boolean remember(FlatRow row, long key) {
        cells.put(key, addressOf(key), scratch);
        return true;
    }

    @PerStep
    long addressOf(long key) {
        return cells.cells().inPlace() ? StateStore.NONE : table.addressAt(key);
    }

    @Override
    final void onTimeReached(long watermarkNs, long silenceNs) {}

    @Override
    final void forget(long address) {
        cells.clear(address);
    }

    @Override
    final StateStruct states() {
        return new StateStruct(store)
                .field(RecurrenceSpec.STATE, 0, new StateStruct(store).field("row", 0, cells.codec(view.schema())));
    }
}
