package io.millrace.operators.internal.window;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.operators.internal.keyedstate.ExpiringKeys;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates windows that a row fires: a key's n-th, or the one with which its result meets a condition.
 *
 * <pre>
 * key   | rows | earliest time | latest time | aggregates |
 * </pre>
 */
public abstract class TriggeredAggregate extends WindowStep implements ExpiringKeys {
    private static final int EARLIEST = 8;
    private static final int LATEST = 16;
    private static final int AGGREGATES = 24;

    private final long rowsToFire;
    private final @Nullable RowPredicate trigger;
    private final KeyTable table;
    private final StateTtl expiry;

    /** A backup state, to undo a row for which the trigger throws. */
    private final long backUp;

    record Shape(GroupLayout groups, boolean expires) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            Bounds.writeMethods(subclass, groups);
        }
    }

    TriggeredAggregate(OperatorContext context, TriggeredSpec spec, Aggregator aggregator, Edge next) {
        super(context, spec.grouping(), aggregator, next);
        this.rowsToFire = spec.rows();
        Supplier<RowPredicate> triggers = spec.triggers();
        this.trigger = triggers == null ? null : context.callable(RowPredicate.class, triggers.get());
        this.table = groups().keys().newTable(store);
        this.expiry = new StateTtl(context, table, 0, AGGREGATES + aggregator.sizeBytes(), spec.ttlNs(), this::forget);
        this.backUp = store.allocate(Long.BYTES + aggregator.sizeBytes());
    }

    public static Operator of(OperatorContext context, TriggeredSpec spec, Edge next) {
        Grouping grouping = spec.grouping();
        Aggregator aggregator = Aggregator.inSlots(context, grouping, grouping.output());
        int expiryBytes = StateTtl.bytesFor(spec.ttlNs());
        Shape shape = new Shape(
                GroupLayout.of(grouping, aggregator, grouping.output(), AGGREGATES, expiryBytes), expiryBytes > 0);
        return context.compiler()
                .newInstance(MethodHandles.lookup(), TriggeredAggregate.class, shape, context, spec, aggregator, next);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = 0;
        long address = StateStore.NONE;
        boolean fires;
        try {
            if (timeNs == END_OF_TIME) {
                throw WindowGrid.outOfRange(timeNs);
            }
            FlatRow values = valuesOf(row);
            if (values == null) {
                return;
            }
            key = findOrInsert(table, values);
            address = table.addressAt(key);
            if (shape().expires()) {
                expiry.setAsideIfExpired(address, timeNs);
            }
            fires = addTo(key, address, values, timeNs);
            if (shape().expires()) {
                expiry.use(address, timeNs);
            }
        } catch (Throwable cause) {
            if (key != 0) {
                expiry.takeBack(address, Memory.getLong(key) == 0);
            }
            context.reject(row, cause);
            return;
        }
        if (fires) {
            emit(table, key, address, Memory.getLong(key + EARLIEST), Memory.getLong(key + LATEST) + 1);
            aggregator.release(address + AGGREGATES);
            expiry.remove(address);
        }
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
                .word("rows", 0)
                .word("earliest", EARLIEST)
                .word("latest", LATEST)
                .field("aggregates", AGGREGATES, aggregator.struct())
                .derived(
                        StateValues.RESULTS,
                        key -> currentResult(
                                table, key, store.getLong(key + EARLIEST), store.getLong(key + LATEST) + 1));
        return new KeyedValues(keying, access(groups().keys(), table), expiry.addTo(struct));
    }

    /** Adds the row, and returns whether it fires its window. */
    @PerStep
    boolean addTo(long key, long address, FlatRow values, long timeNs) {
        long rows = Memory.getLong(key) + 1;
        long earliestNs = rows == 1 ? timeNs : Math.min(Memory.getLong(key + EARLIEST), timeNs);
        long latestNs = rows == 1 ? timeNs : Math.max(Memory.getLong(key + LATEST), timeNs);
        boolean fires = rows == rowsToFire;
        if (trigger != null) {
            aggregator.backUp(backUp, address + AGGREGATES);
        }
        add(aggregator, values, timeNs, key + AGGREGATES, address + AGGREGATES);
        try {
            fires = fires || (trigger != null && trigger.test(resultOf(table, key, address, earliestNs, latestNs + 1)));
        } catch (Exception refused) {
            aggregator.restore(address + AGGREGATES, backUp, values);
            throw refused;
        }
        Memory.putLong(key, rows);
        Memory.putLong(key + EARLIEST, earliestNs);
        Memory.putLong(key + LATEST, latestNs);
        return fires;
    }

    private boolean forget(long key) {
        aggregator.clear(key + AGGREGATES);
        store.putLong(key, 0);
        return true;
    }
}
