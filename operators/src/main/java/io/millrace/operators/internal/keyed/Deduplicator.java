package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.BlockChain;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.function.Predicate;

/**
 * Drops a row if another with the same key, within a span of its time, has passed. A row more than that span behind the
 * watermark is late, so the time of one that passed is kept for two spans.
 *
 * <pre>
 * key          | chain holder | the time of the row that passed last |
 * passed row   | chain header | key's handle |
 * </pre>
 */
public abstract class Deduplicator extends KeyedStep implements SingleKeyMap {
    private static final int LAST_PASSED = BlockChain.holderBytes(1);
    private static final int KEY = BlockChain.HEADER_BYTES;
    private static final int BLOCK_BYTES = KEY + Long.BYTES;

    private final KeySelector keying;
    private final long withinNs;
    private final KeyTable table;
    private final BlockChain chain;
    private final TimerQueue timers;

    /** Rows before this time are late. */
    private long closedNs = NO_TIME;

    record Shape(KeyLayout keys) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            implementLookUps(subclass, keys);
        }
    }

    Deduplicator(OperatorContext context, DeduplicateSpec spec, Edge next) {
        super(context, next);
        this.keying = spec.keying();
        this.withinNs = spec.withinNs();
        this.table = shape().keys().newTable(store);
        this.chain = new BlockChain(store, 1);
        this.timers = new TimerQueue(store);
    }

    public static Operator of(OperatorContext context, DeduplicateSpec spec, Edge next) {
        Shape shape = new Shape(KeyLayout.of(spec.keying().columns(), LAST_PASSED + Long.BYTES));
        return context.compiler().newInstance(MethodHandles.lookup(), Deduplicator.class, shape, context, spec, next);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
            return;
        }
        try {
            int keysBefore = table.size();
            long key = findOrInsert(table, row);
            // The slot's time catches most duplicates. If its row has since left the chain, only late rows are near it.
            if ((table.size() == keysBefore && isNear(Memory.getLong(key + LAST_PASSED), timeNs))
                    || !pass(table.addressAt(key), timeNs)) {
                return;
            }
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        passed.increment();
        next.onRow(row, timeNs);
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        closedNs = Operator.reachedNs(closedNs, Operator.heldBackNs(watermarkNs, withinNs), silenceNs);
        while (timers.nextTimeNs() < closedNs && closedNs != END_OF_TIME) {
            forgetNext();
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        timers.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE.with("closed", closedNs);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        closedNs = step.number("closed");
    }

    @Override
    public final KeyedValues keyedValues() {
        StateStruct block = new StateStruct(store)
                .onLoad((values, address, key) -> watch(address, key, values.number(StateCodecs.START)));
        return new KeyedValues(
                keying,
                access(shape().keys(), table),
                new StateStruct(store)
                        .field("passed", 0, StateCodecs.chain(chain, values -> store.allocate(BLOCK_BYTES), block)));
    }

    private boolean isNear(long passedNs, long timeNs) {
        return passedNs >= Durations.plus(timeNs, -withinNs) && passedNs <= Durations.plus(timeNs, withinNs);
    }

    /** Records the row's time and returns true, unless the row is a duplicate. */
    private boolean pass(long key, long timeNs) {
        long nearest = chain.lastBy(key, 0, Durations.plus(timeNs, withinNs));
        if (nearest != StateStore.NONE && isNear(chain.startNs(nearest), timeNs)) {
            return false;
        }
        long block = store.allocate(BLOCK_BYTES);
        watch(block, key, timeNs);
        chain.insert(key, nearest, block, timeNs);
        return true;
    }

    private void watch(long block, long key, long timeNs) {
        store.putLong(block + KEY, table.handleOf(key));
        store.putLong(key + LAST_PASSED, timeNs);
        timers.add(Durations.plus(timeNs, withinNs), 0, block);
    }

    private void forgetNext() {
        long block = timers.nextPayload();
        long key = table.addressOf(store.getLong(block + KEY));
        timers.removeNext();
        chain.remove(key, block);
        if (chain.isEmpty(key)) {
            table.removeAt(key);
        }
    }
}
