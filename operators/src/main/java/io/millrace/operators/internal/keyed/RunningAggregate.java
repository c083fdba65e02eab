package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Widening;
import io.millrace.operators.internal.aggregate.AggregatingStep;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.keyedstate.ExpiringKeys;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives a key's result so far for every row, alone or after that row's own fields. A key's value is its aggregates. */
public abstract class RunningAggregate extends AggregatingStep implements ExpiringKeys {
    private final KeyTable table;
    private final StateTtl expiry;

    /** The result row. */
    private final FlatRow out;

    private final @Nullable Outcome outcome;
    /** The words of the key's aggregates before the current row, where they own no blocks. */
    private final long[] before;

    /**
     * @param widening null where a result has the key in place of the row's own fields
     * @param isTentative whether a later step can take a row back
     */
    record Shape(GroupLayout groups, @Nullable Widening widening, boolean expires, boolean isTentative)
            implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            groups.writeMethods(subclass);
            groups.keys()
                    .implementHit(
                            subclass, "hit", expires || !groups.aggregates().isPure());
            if (widening != null) {
                widening.implement(subclass, "widen");
                groups.aggregates().implementWrite(subclass, "writeWidened", widening.output());
            }
        }
    }

    RunningAggregate(OperatorContext context, RunningSpec spec, Aggregator aggregator, Edge next) {
        super(context, spec.grouping(), aggregator, next);
        Widening widening = shape().widening();
        this.table = groups().keys().newTable(store);
        this.expiry = new StateTtl(context, table, 0, aggregator.sizeBytes(), spec.ttlNs(), this::forget);
        this.out = context.newRow(widening == null ? groups().output() : widening.output());
        this.outcome = context.outcome();
        this.before = new long[shape().isTentative() ? aggregator.sizeBytes() / Long.BYTES : 0];
    }

    public static Operator of(OperatorContext context, RunningSpec spec, Edge next) {
        Grouping grouping = spec.grouping();
        Schema kept = spec.kept();
        Aggregator aggregator = Aggregator.inSlots(context, grouping, grouping.runningOutput());
        int expiryBytes = StateTtl.bytesFor(spec.ttlNs());
        Shape shape = new Shape(
                GroupLayout.of(grouping, aggregator, grouping.runningOutput(), 0, expiryBytes),
                kept == null ? null : new Widening(kept, grouping.outputAfter(kept)),
                expiryBytes > 0,
                context.outcome() != null);
        return context.compiler()
                .newInstance(MethodHandles.lookup(), RunningAggregate.class, shape, context, spec, aggregator, next);
    }

    abstract Shape shape();

    // Only a shape with a widening has these two.
    abstract void widen(FlatRow row, FlatRow wider);

    abstract void writeWidened(Aggregator own, long pointer, long address, FlatRow wider);

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        FlatRow values;
        try {
            values = valuesOf(row);
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        if (values == null) {
            return;
        }
        long key = hit(table, values);
        if (key == 0) {
            onRowOfOtherKey(row, values, timeNs);
        } else {
            onRowOf(key, false, row, values, timeNs);
        }
    }

    @PerStep(inlined = false)
    void onRowOfOtherKey(FlatRow row, FlatRow values, long timeNs) {
        int keysBefore = table.size();
        long key;
        try {
            key = findOrInsert(table, values);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        onRowOf(key, table.size() > keysBefore, row, values, timeNs);
    }

    @PerStep
    void onRowOf(long key, boolean isNew, FlatRow row, FlatRow values, long timeNs) {
        if (shape().isTentative()) {
            tryRow(key, isNew, row, values, timeNs);
            return;
        }
        try {
            addTo(key, row, values, timeNs);
        } catch (Throwable cause) {
            expiry.takeBack(table.addressAt(key), isNew);
            context.reject(row, cause);
            return;
        }
        passed.increment();
        next.onRow(out, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        if (shape().expires()) {
            expiry.onWatermark(watermarkNs, silenceNs);
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final boolean needsWatermarks() {
        return passesWatermarks || shape().expires();
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        expiry.persist(fields);
        aggregator.persist(fields);
    }

    @Override
    public final StateTtl expiry() {
        return expiry;
    }

    @Override
    public final KeyedValues keyedValues() {
        StateStruct struct = new StateStruct(store)
                .field("aggregates", 0, aggregator.struct())
                .derived(StateValues.RESULTS, this::currentResult);
        return new KeyedValues(keying, access(groups().keys(), table), expiry.addTo(struct));
    }

    @PerStep
    void addTo(long key, FlatRow row, FlatRow values, long timeNs) {
        long address = groups().aggregates().isPure() && !shape().expires() ? StateStore.NONE : table.addressAt(key);
        startResult(key, address, row, timeNs);
        if (groups().aggregates().ownsBlocks()) {
            addOrUndo(key, address, values, timeNs);
        } else {
            add(aggregator, values, timeNs, key, address);
            writeResult(key, address);
        }
        if (shape().expires()) {
            expiry.use(address, timeNs);
        }
    }

    /**
     * Only the result of a state with blocks can be unwritable. The backup has no lasting place in the store, since saved pages
     * may be those of aggregates that needed none.
     */
    @PerStep
    void addOrUndo(long key, long address, FlatRow values, long timeNs) {
        long backUp = store.allocate(aggregator.sizeBytes());
        try {
            aggregator.backUp(backUp, address);
            add(aggregator, values, timeNs, key, address);
            try {
                writeResult(key, address);
            } catch (BadRowException unwritable) {
                aggregator.restore(address, backUp, values);
                throw unwritable;
            }
        } finally {
            aggregator.release(backUp);
            store.free(backUp);
        }
    }

    /** It comes before any change of state, since it fails for a row that has no room for the result. */
    @PerStep
    void startResult(long key, long address, FlatRow row, long timeNs) {
        if (shape().widening() == null) {
            out.reset(groups().outputWords());
            writeKey(table, key, out);
        } else {
            widen(row, out);
        }
        if (shape().expires()) {
            expiry.setAsideIfExpired(address, timeNs);
        }
    }

    /** Answers as if the row counted, and takes it back unless the later steps let it stay. */
    @PerStep
    void tryRow(long key, boolean isNew, FlatRow row, FlatRow values, long timeNs) {
        long address = table.addressAt(key);
        long backUp = StateStore.NONE;
        boolean isAdded = false;
        try {
            startResult(key, address, row, timeNs);
            backUp = backUp(key, address);
            add(aggregator, values, timeNs, key, address);
            isAdded = true;
            writeResult(key, address);
        } catch (Throwable cause) {
            if (isAdded) {
                restore(key, address, backUp, values);
            }
            free(backUp);
            expiry.takeBack(address, isNew);
            context.reject(row, cause);
            return;
        }
        Outcome own = Objects.requireNonNull(outcome);
        own.begin();
        passed.increment();
        next.onRow(out, timeNs);
        if (!own.isKept()) {
            restore(key, address, backUp, values);
            expiry.takeBack(address, isNew);
        } else if (shape().expires()) {
            expiry.use(address, timeNs);
        }
        free(backUp);
    }

    /** Returns a block to {@link #free}, or NONE. */
    @PerStep
    long backUp(long key, long address) {
        if (groups().aggregates().isPure()) {
            for (int i = 0; i < groups().aggregates().sizeBytes() / Long.BYTES; i++) {
                before[i] = Memory.getLong(key + (long) i * Long.BYTES);
            }
            return StateStore.NONE;
        }
        long block = store.allocate(aggregator.sizeBytes());
        aggregator.backUp(block, address);
        return block;
    }

    @PerStep(inlined = false)
    void restore(long key, long address, long backUp, FlatRow values) {
        if (groups().aggregates().isPure()) {
            for (int i = 0; i < before.length; i++) {
                Memory.putLong(key + (long) i * Long.BYTES, before[i]);
            }
        } else {
            aggregator.restore(address, backUp, values);
        }
    }

    @PerStep
    void free(long backUp) {
        if (!groups().aggregates().isPure() && backUp != StateStore.NONE) {
            aggregator.release(backUp);
            store.free(backUp);
        }
    }

    @PerStep
    void writeResult(long key, long address) {
        if (shape().widening() == null) {
            write(aggregator, key, address, out);
        } else {
            writeWidened(aggregator, key, address, out);
        }
    }

    private List<FlatRow> currentResult(long address) {
        FlatRow result = context.newRow(groups().output());
        writeKey(table, pointerTo(address), result);
        write(aggregator, pointerTo(address), address, result);
        return List.of(result);
    }

    private boolean forget(long key) {
        aggregator.clear(key);
        return true;
    }
}
