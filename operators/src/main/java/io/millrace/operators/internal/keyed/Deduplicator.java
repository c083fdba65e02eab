package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.keyedstate.SlotList;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Drops a row if another with the same key, within a span of its time, has passed. A row more than that span behind the
 * watermark is late, so the time of one that passed is kept for two spans.
 *
 * <p>A key's value is a {@link SlotList} of those times. Each has a timer, whose payload is the key's id.
 */
public abstract class Deduplicator extends KeyedStep implements SingleKeyMap {
    private static final int DUPLICATE = -1;

    private final KeySelector keying;
    private final long withinNs;
    private final KeyTable table;
    private final SlotList passedTimes;
    private final TimerQueue timers;
    private final @Nullable Outcome outcome;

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
        this.passedTimes = new SlotList(store, Long.BYTES);
        this.outcome = context.outcome();
        this.timers = new TimerQueue(store);
    }

    public static Operator of(OperatorContext context, DeduplicateSpec spec, Edge next) {
        Shape shape = new Shape(KeyLayout.of(spec.keying().columns(), SlotList.bytesFor(Long.BYTES)));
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
        Outcome own = outcome;
        if (own == null) {
            if (remember(row, timeNs)) {
                passed.increment();
                next.onRow(row, timeNs);
            }
        } else if (!isDuplicate(row, timeNs)) {
            own.begin();
            passed.increment();
            next.onRow(row, timeNs);
            if (own.isKept()) {
                remember(row, timeNs);
            }
        }
    }

    /** Records the row's time and returns true, unless the row is a duplicate. */
    @PerStep
    boolean remember(FlatRow row, long timeNs) {
        try {
            int keysBefore = table.size();
            long key = findOrInsert(table, row);
            if (table.size() > keysBefore) {
                Memory.putLong(key, timeNs);
            } else {
                int index = isNear(Memory.getLong(key), timeNs) ? DUPLICATE : placeOf(table.addressAt(key), timeNs);
                if (index == DUPLICATE) {
                    return false;
                }
                store.putLong(passedTimes.insert(index), timeNs);
            }
            watch(shape().keys().idAt(key), timeNs);
            return true;
        } catch (StateLimitException full) {
            context.reject(row, full);
            return false;
        }
    }

    @PerStep
    boolean isDuplicate(FlatRow row, long timeNs) {
        long key = find(table, row);
        return key != 0 && placeOf(table.addressAt(key), timeNs) == DUPLICATE;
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
        StateStruct time = new StateStruct(store)
                .word(StateCodecs.START, 0)
                .onLoad((values, address, key) -> watch(table.handleOf(key), values.number(StateCodecs.START)));
        return new KeyedValues(
                keying,
                access(shape().keys(), table),
                new StateStruct(store).field("passed", 0, passedTimes.codec(time)));
    }

    private boolean isNear(long passedNs, long timeNs) {
        return passedNs >= Durations.plus(timeNs, -withinNs) && passedNs <= Durations.plus(timeNs, withinNs);
    }

    /** Where a time belongs among its key's, or {@link #DUPLICATE}. */
    private int placeOf(long key, long timeNs) {
        passedTimes.pointAt(key);
        int index = passedTimes.seek(Durations.plus(timeNs, -withinNs));
        return index < passedTimes.size() && isNear(passedTimes.timeNs(index), timeNs) ? DUPLICATE : index;
    }

    private void watch(long id, long timeNs) {
        timers.add(Durations.plus(timeNs, withinNs), 0, id);
    }

    /** A key's timers fire in the order of its times. */
    private void forgetNext() {
        long key = table.addressOf(timers.nextPayload());
        timers.removeNext();
        passedTimes.pointAt(key);
        if (passedTimes.size() == 1) {
            table.removeAt(key);
        } else {
            passedTimes.removeFirst();
        }
    }
}
