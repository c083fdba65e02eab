package io.millrace.operators.internal.keyed;

import io.millrace.operators.KeyedFunction;
import io.millrace.operators.internal.ClockListener;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.transaction.Outcome;
import io.millrace.operators.internal.transaction.TimerScope;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedFunction}. A key stays while it has state or a timer. Timers of one time fire in order of the rows that led to them.
 *
 * <pre>
 * key   | each state | time of its last row | timers | clock timers |
 * </pre>
 */
public abstract class ProcessOperator extends KeyedStep implements ClockListener, SingleKeyMap {
    // Offsets of the fields that follow the states, and outlive their time to live.
    private static final int TIMERS = 8;
    private static final int CLOCK_TIMERS = TIMERS + KeyTimers.ROOT_BYTES;
    private static final int KEPT_BYTES = CLOCK_TIMERS + KeyTimers.ROOT_BYTES;

    private final KeySelector keying;
    private final KeyedFunction function;
    private final Edge edge;
    private final KeyTable table;
    private final KeyTimers timers;
    private final KeyTimers clockTimers;
    private final StateSlot[] slots;
    private final StateTtl expiry;
    private final RowBuffer results;
    private final CallContext call;
    private final @Nullable StateWrites writes;
    private final @Nullable Outcome outcome;
    private final @Nullable TimerScope timerScope;

    /** The last watermark that was passed on. No later result may have a time before it. */
    private long passedNs = NO_TIME;

    record Shape(
            KeyLayout keys,
            int states,
            int statesBytes,
            boolean expires,
            boolean isTentative,
            boolean scopesTimers,
            boolean answersChecks)
            implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            implementLookUps(subclass, keys);
            keys.implementHit(subclass, "hit", true);
            keys.implementWrite(subclass, "writeKey", keys.columns());
        }
    }

    ProcessOperator(OperatorContext context, ProcessSpec spec, List<StateSlot> slots, Edge next) {
        super(context, next);
        int statesBytes = shape().statesBytes();
        this.keying = spec.keying();
        this.function = context.callable(KeyedFunction.class, spec.functions().get());
        this.edge = next;
        this.outcome = context.outcome();
        this.timerScope = context.timerScope();
        this.writes = context.writesOf("");
        this.table = shape().keys().newTable(store);
        this.timers = new KeyTimers(table, statesBytes + TIMERS);
        this.clockTimers = new KeyTimers(table, statesBytes + CLOCK_TIMERS);
        this.slots = slots.toArray(StateSlot[]::new);
        this.expiry = new StateTtl(context, table, KEPT_BYTES, statesBytes + KEPT_BYTES, spec.ttlNs(), this::forget);
        this.results = new RowBuffer(context.newRow(spec.output()));
        FlatRow keyRow = context.newRow(keying.schema());
        this.call = new CallContext(context, this.slots, timers, clockTimers, function.usesClock(), pointer -> {
            writeKey(table, pointer, keyRow.clear());
            return keyRow;
        });
    }

    public static Operator of(OperatorContext context, ProcessSpec spec, Edge next) {
        List<StateSlot> slots = new ArrayList<>();
        int offset = 0;
        for (StateDescriptor<?> state : spec.states()) {
            StateSlot slot = StateSlot.of(state, context, offset, spec.states().size());
            slots.add(slot);
            offset += slot.sizeBytes();
        }
        int expiryBytes = StateTtl.bytesFor(spec.ttlNs());
        KeyLayout keys = KeyLayout.of(spec.keying().columns(), offset + KEPT_BYTES + expiryBytes);
        Shape shape = new Shape(
                keys,
                slots.size(),
                offset,
                expiryBytes > 0,
                context.outcome() != null,
                context.timerScope() != null,
                context.answersChecks());
        return context.compiler()
                .newInstance(MethodHandles.lookup(), ProcessOperator.class, shape, context, spec, slots, next);
    }

    abstract Shape shape();

    abstract void writeKey(KeyTable own, long value, FlatRow out);

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        long pointer = hit(table, row);
        if (pointer == 0) {
            onRowOfOtherKey(row, timeNs);
        } else {
            onRowOf(pointer, row, timeNs);
        }
    }

    @PerStep(inlined = false)
    void onRowOfOtherKey(FlatRow row, long timeNs) {
        long pointer;
        try {
            pointer = findOrInsert(table, row);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        onRowOf(pointer, row, timeNs);
    }

    /** Compiled by itself, since a user's function may be long. */
    @PerStep(inlined = false)
    void onRowOf(long pointer, FlatRow row, long timeNs) {
        long key = table.addressAt(pointer);
        if (shape().expires()) {
            try {
                expiry.setAsideIfExpired(key, timeNs);
            } catch (StateLimitException full) {
                context.reject(row, full);
                return;
            }
        }
        begin(CallContext.ROW, key, pointer, timeNs, context.rowNumber());
        run(row, timeNs);
        if (timers.queue().isDue(call.reachedNs)) {
            fireTimers(false);
        }
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        long reachedNs = silenceNs == 0
                ? Math.max(call.reachedNs, watermarkNs)
                : Operator.reachedNs(call.reachedNs, watermarkNs, silenceNs);
        call.reachedNs = reachedNs;
        if (timers.queue().isDue(reachedNs)) {
            fireTimers(true);
        }
        if (reachedNs == END_OF_TIME) {
            fireLastClockTimers();
        } else {
            passedNs = reachedNs;
        }
        if (shape().expires()) {
            expiry.expireBefore(reachedNs);
        }
        if (passesWatermarks) {
            Operator.passOn(edge, watermarkNs, silenceNs, !timers.queue().isEmpty());
        }
    }

    @Override
    public final void onClock(long nowNs) {
        call.clockNs = nowNs;
        while (clockTimers.queue().isDue(nowNs)) {
            context.firing(clockTimers.queue().nextTimeNs(), clockTimers.queue().nextOrder());
            fireClockTimer();
            fireTimers(false);
        }
    }

    @Override
    public final long nextClockTimerNs() {
        return clockTimers.queue().nextTimeNs();
    }

    @Override
    public final long nextResultNs() {
        return timers.queue().nextTimeNs();
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        expiry.persist(fields);
        timers.persist(fields);
        clockTimers.persist(fields);
        for (StateSlot slot : slots) {
            slot.persist(fields);
        }
        call.reachedNs = fields.keep(call.reachedNs);
        call.clockNs = fields.keep(call.clockNs);
        passedNs = fields.keep(passedNs);
    }

    @Override
    public final StateValues stepValues() {
        return expiry.stepValues()
                .with("reached", call.reachedNs)
                .with("clock", call.clockNs)
                .with("passed", passedNs);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        expiry.loadStep(step);
        call.reachedNs = step.number("reached");
        call.clockNs = step.number("clock");
        passedNs = step.number("passed");
    }

    @Override
    public final KeyedValues keyedValues() {
        StateStruct states = new StateStruct(store);
        for (StateSlot slot : slots) {
            states.field(slot.spec.name(), slot.offset, slot.struct());
        }
        int statesBytes = shape().statesBytes();
        StateStruct struct = new StateStruct(store)
                .word("lastRow", statesBytes)
                .field("timers", statesBytes + TIMERS, timers.codec())
                .field("clockTimers", statesBytes + CLOCK_TIMERS, clockTimers.codec())
                .field("states", 0, states);
        return new KeyedValues(keying, access(shape().keys(), table), expiry.addTo(struct));
    }

    @PerStep
    void begin(int cause, long key, long pointer, long timeNs, long order) {
        call.begin(cause, key, pointer, timeNs, order);
        for (int i = 0; i < shape().states(); i++) {
            slots[i].begin(key, pointer);
        }
    }

    @PerStep
    void run(@Nullable FlatRow row, long resultTimeNs) {
        results.clear(resultTimeNs);
        try {
            if (row != null) {
                function.onRow(row, call, results);
                if (shape().answersChecks() && results.hasSeveral()) {
                    throw severalAnswers();
                }
            } else if (call.cause == CallContext.TIMER) {
                function.onTimer(call, results);
            } else {
                function.onClockTimer(call, results);
            }
            if (writes != null && writes.isOn()) {
                tell(writes);
            }
            if (!shape().isTentative() || row == null) {
                finish(true, resultTimeNs);
            }
        } catch (Throwable cause) {
            fail(row, resultTimeNs, cause);
            return;
        }
        if (shape().isTentative() && row != null) {
            passOnAndSettle(row, resultTimeNs);
        } else {
            passOn();
        }
    }

    @PerStep
    void passOn() {
        FlatRow only = results.only();
        if (only == null) {
            results.sendTo(edge);
        } else {
            passed.increment();
            next.onRow(only, results.timeNs());
        }
    }

    @PerStep
    void passOnAndSettle(FlatRow row, long timeNs) {
        Outcome own = Objects.requireNonNull(outcome);
        own.begin();
        passOn();
        try {
            finish(own.isKept(), timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @PerStep
    void finish(boolean commit, long timeNs) {
        long key = call.key;
        boolean holdsState = false;
        for (int i = 0; i < shape().states(); i++) {
            StateSlot slot = slots[i];
            slot.finish(commit);
            holdsState |= !slot.isEmpty();
            slot.end();
        }
        if (call.changesTimers) {
            timers.finish(commit, key, call.order, NO_TIME);
            // Deferring a new clock timer to the next tick keeps the two kinds from setting each other for ever.
            clockTimers.finish(
                    commit, key, call.order, call.cause == CallContext.CLOCK_TIMER ? NO_TIME : call.clockNs + 1);
        }
        if (!commit && expiry.revive(key)) {
            return;
        }
        if (!holdsState && timers.isEmpty(key) && clockTimers.isEmpty(key)) {
            expiry.remove(key);
        } else if (commit) {
            Memory.putLong(call.pointer + shape().statesBytes(), timeNs);
            if (shape().expires()) {
                expiry.use(key, timeNs);
            }
        }
    }

    /** Each state is a change of its own, since another version may declare them in another order. */
    @PerStep(inlined = false)
    void tell(StateWrites log) {
        for (StateSlot slot : slots) {
            tellCall(log);
            log.add(slot.spec.name().hashCode());
            slot.tell(log);
            log.end();
        }
        tellCall(log);
        timers.tell(log);
        clockTimers.tell(log);
        log.end();
    }

    private void tellCall(StateWrites log) {
        log.add(call.key());
        log.add(call.cause);
        log.add(call.order);
        log.add(call.timeNs());
    }

    private static BadRowException severalAnswers() {
        return new BadRowException(
                "the function gave several results for one row, and a check has one answer: give at most one");
    }

    /** A timer has no row. */
    private void fail(@Nullable FlatRow row, long timeNs, Throwable cause) {
        FlatRow shown = row == null ? call.key() : row;
        if (!(cause instanceof StateLimitException)) {
            finish(false, timeNs);
        }
        if (row == null) {
            context.rejectApart(shown, cause);
        } else {
            context.reject(shown, cause);
        }
    }

    /**
     * Fires the due timers. {@code ofAllKeys} says that a watermark made them due. Otherwise the last call did, and
     * their output counts among its results.
     */
    @PerStep
    void fireTimers(boolean ofAllKeys) {
        if (shape().scopesTimers()) {
            Objects.requireNonNull(timerScope).begin();
        }
        TimerQueue queue = timers.queue();
        while (queue.isDue(call.reachedNs)) {
            long key = timers.nextKey();
            long order = queue.nextOrder();
            if (ofAllKeys) {
                context.firing(queue.nextTimeNs(), order);
                expiry.expireBefore(key, queue.nextTimeNs());
            }
            begin(CallContext.TIMER, key, pointerTo(key), timers.takeNext(key), order);
            run(null, Math.max(call.timeNs(), passedNs));
        }
        if (shape().scopesTimers()) {
            Objects.requireNonNull(timerScope).end();
        }
    }

    private void fireClockTimer() {
        long key = clockTimers.nextKey();
        long order = clockTimers.queue().nextOrder();
        begin(CallContext.CLOCK_TIMER, key, pointerTo(key), clockTimers.takeNext(key), order);
        run(null, Math.max(store.getLong(key + shape().statesBytes()), passedNs));
    }

    /** Fires the remaining clock timers at the end of the input, after every other timer. */
    private void fireLastClockTimers() {
        TimerQueue queue = clockTimers.queue();
        while (!queue.isEmpty()) {
            context.firing(END_OF_TIME, queue.nextTimeNs(), queue.nextOrder());
            fireClockTimer();
        }
    }

    private boolean forget(long key) {
        for (StateSlot slot : slots) {
            slot.begin(key, pointerTo(key));
            slot.clear();
            slot.finish(true);
            slot.end();
        }
        return timers.isEmpty(key) && clockTimers.isEmpty(key);
    }

    private long pointerTo(long key) {
        return store.writePointer(key, shape().statesBytes() + KEPT_BYTES);
    }
}
