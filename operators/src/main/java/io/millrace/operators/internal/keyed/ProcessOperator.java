package io.millrace.operators.internal.keyed;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.State;
import io.millrace.operators.internal.Clocked;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeyTable;
import io.millrace.operators.internal.key.Keying;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.row.Row;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link KeyedFunction}. A key stays while it has state or a timer. Timers of one time fire in order of the rows that led to them.
 *
 * <pre>
 * key   | time of its last row | timers | clock timers | each state |
 * </pre>
 */
public final class ProcessOperator implements Operator, Clocked, SingleKeyMap {
    private static final int TIMERS = 8;
    private static final int CLOCK_TIMERS = TIMERS + KeyTimers.ROOT_BYTES;
    private static final int STATES = CLOCK_TIMERS + KeyTimers.ROOT_BYTES;

    private enum Cause {
        ROW,
        TIMER,
        CLOCK_TIMER
    }

    private final OperatorContext context;
    private final KeyedFunction function;
    private final boolean usesClock;
    private final Operator next;
    private final Keying keying;
    private final StateStore store;
    private final KeyTimers timers;
    private final KeyTimers clockTimers;
    private final Slot[] slots;
    private final KeyTable keys;
    private final RowBuffer results;
    private final Call call;

    private long reachedNs = NO_TIME;
    private long clockNs = NO_TIME;

    /** No later result may lie before this: the last watermark that was passed on. */
    private long passedNs = NO_TIME;

    public ProcessOperator(OperatorContext context, ProcessSpec spec, Operator next) {
        this.context = context;
        this.function = spec.functions().get();
        this.usesClock = function.usesClock();
        this.next = next;
        this.keying = spec.keying();
        this.store = context.store();
        this.timers = new KeyTimers(store, TIMERS);
        this.clockTimers = new KeyTimers(store, CLOCK_TIMERS);
        this.slots = new Slot[spec.states().size()];
        int offset = STATES;
        for (int i = 0; i < slots.length; i++) {
            slots[i] = spec.states().get(i).newSlot(context, offset);
            offset += slots[i].sizeBytes();
        }
        this.keys =
                new KeyTable(store, KeyCodec.of(spec.keying().columns()), STATES, offset, spec.ttlNs(), this::forget);
        this.results = new RowBuffer(context.newRow(spec.output()));
        this.call = new Call(spec.keying());
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key;
        try {
            key = keys.findAlive(row, timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        call.begin(Cause.ROW, key, timeNs, context.rowNumber());
        run(row, timeNs);
        fireTimers(false);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        fireTimers(true);
        if (reachedNs == END_OF_TIME) {
            fireLastClockTimers();
        } else {
            passedNs = reachedNs;
        }
        keys.expireBefore(reachedNs);
        Operator.passOn(next, watermarkNs, silenceNs, !timers.queue().isEmpty());
    }

    @Override
    public void onClock(long nowNs) {
        clockNs = nowNs;
        while (clockTimers.queue().isDue(nowNs)) {
            context.firing(clockTimers.queue().nextTimeNs(), clockTimers.queue().nextOrder());
            fireClockTimer();
            fireTimers(false);
        }
    }

    @Override
    public void persist(Fields fields) {
        keys.persist(fields);
        timers.persist(fields);
        clockTimers.persist(fields);
        for (Slot slot : slots) {
            slot.persist(fields);
        }
        reachedNs = fields.keep(reachedNs);
        clockNs = fields.keep(clockNs);
        passedNs = fields.keep(passedNs);
    }

    @Override
    public Values stepValues() {
        return keys.stepValues()
                .with("reached", reachedNs)
                .with("clock", clockNs)
                .with("passed", passedNs);
    }

    @Override
    public void loadStep(Values step, Predicate<FlatRow> share) {
        keys.loadStep(step);
        reachedNs = step.number("reached");
        clockNs = step.number("clock");
        passedNs = step.number("passed");
    }

    @Override
    public KeyedValues keyedValues() {
        Struct states = new Struct(store);
        for (Slot slot : slots) {
            states.field(slot.spec.name(), slot.offset, slot.struct());
        }
        return keys.keyedValues(
                keying,
                new Struct(store)
                        .word("lastRow", 0)
                        .field("timers", TIMERS, timers.codec())
                        .field("clockTimers", CLOCK_TIMERS, clockTimers.codec())
                        .field("states", 0, states));
    }

    /** {@code ofAllKeys} says that the watermark brought them due. Otherwise the last call did, and they are part of its results. */
    private void fireTimers(boolean ofAllKeys) {
        TimerQueue queue = timers.queue();
        while (queue.isDue(reachedNs)) {
            if (ofAllKeys) {
                context.firing(queue.nextTimeNs(), queue.nextOrder());
                keys.expireBefore(timers.nextKey(), queue.nextTimeNs());
            }
            long key = timers.nextKey();
            long order = queue.nextOrder();
            call.begin(Cause.TIMER, key, timers.takeNext(), order);
            run(null, Math.max(call.timeNs, passedNs));
        }
    }

    private void fireClockTimer() {
        long key = clockTimers.nextKey();
        long order = clockTimers.queue().nextOrder();
        call.begin(Cause.CLOCK_TIMER, key, clockTimers.takeNext(), order);
        run(null, Math.max(store.getLong(key), passedNs));
    }

    /** They follow every other timer. */
    private void fireLastClockTimers() {
        TimerQueue queue = clockTimers.queue();
        while (!queue.isEmpty()) {
            context.firing(END_OF_TIME, queue.nextTimeNs(), queue.nextOrder());
            fireClockTimer();
        }
    }

    private void run(@Nullable FlatRow row, long resultTimeNs) {
        Throwable failure = null;
        results.clear(resultTimeNs);
        try {
            if (row != null) {
                function.onRow(row, call, results);
            } else if (call.cause == Cause.TIMER) {
                function.onTimer(call, results);
            } else {
                function.onClockTimer(call, results);
            }
            settle(true, resultTimeNs);
        } catch (StateLimitException full) {
            context.reject(row == null ? call.key() : row, full);
        } catch (Throwable cause) {
            failure = cause;
        }
        if (failure == null) {
            results.sendTo(next);
            return;
        }
        FlatRow blamed = row == null ? call.key() : row;
        settle(false, resultTimeNs);
        context.reject(blamed, failure);
    }

    private void settle(boolean keeps, long timeNs) {
        long key = call.key;
        boolean holdsState = false;
        for (Slot slot : slots) {
            slot.settle(keeps);
            holdsState |= !slot.isEmpty();
            slot.end();
        }
        timers.settle(keeps, key, call.order, NO_TIME);
        // Waiting for the clock's next time keeps the two kinds from setting each other for ever.
        clockTimers.settle(keeps, key, call.order, call.cause == Cause.CLOCK_TIMER ? NO_TIME : clockNs + 1);
        if (!keeps && keys.revive(key)) {
            return;
        }
        if (!holdsState && timers.isEmpty(key) && clockTimers.isEmpty(key)) {
            keys.remove(key);
        } else if (keeps) {
            store.putLong(key, timeNs);
            keys.use(key, timeNs);
        }
    }

    private boolean forget(long key) {
        for (Slot slot : slots) {
            slot.begin(key);
            slot.clear();
            slot.settle(true);
            slot.end();
        }
        return timers.isEmpty(key) && clockTimers.isEmpty(key);
    }

    private final class Call implements KeyContext, LateMarker {
        private final FlatRow keyRow;
        private final Column[] keyColumns;
        private Cause cause = Cause.ROW;
        private long key;
        private long timeNs;
        private long order;

        Call(Keying keying) {
            this.keyRow = context.newRow(keying.schema());
            this.keyColumns = keying.columns().toArray(Column[]::new);
        }

        void begin(Cause newCause, long newKey, long newTimeNs, long newOrder) {
            cause = newCause;
            key = newKey;
            timeNs = newTimeNs;
            order = newOrder;
            for (Slot slot : slots) {
                slot.begin(key);
            }
        }

        @Override
        public void late(Row row) {
            context.late(FlatRow.of(row), timeNs);
        }

        @Override
        public FlatRow key() {
            keys.writeKey(key, keyRow.clear(), keyColumns);
            return keyRow;
        }

        @Override
        public long timeNs() {
            return timeNs;
        }

        @Override
        public long watermarkNs() {
            return reachedNs;
        }

        @Override
        public long clockNs() {
            requireClock();
            return clockNs;
        }

        @Override
        public <T> T state(State<T> state) {
            for (Slot slot : slots) {
                if (slot.spec.equals(state)) {
                    return ((StateSpec<T>) state).access().cast(slot);
                }
            }
            throw new IllegalArgumentException(
                    "the state '" + state.name() + "' is not declared: pass it to process() after the function");
        }

        @Override
        public void setTimer(long dueNs) {
            set(timers, Cause.TIMER, dueNs);
        }

        @Override
        public void cancelTimer(long dueNs) {
            timers.cancel(dueNs);
        }

        @Override
        public void setClockTimer(long dueNs) {
            requireClock();
            set(clockTimers, Cause.CLOCK_TIMER, dueNs);
        }

        @Override
        public void cancelClockTimer(long dueNs) {
            clockTimers.cancel(dueNs);
        }

        private void set(KeyTimers ofKind, Cause kind, long dueNs) {
            if (cause == kind && dueNs <= timeNs) {
                throw new IllegalArgumentException(
                        "the timer for " + Instant.ofEpochSecond(0, timeNs) + " sets one for "
                                + Instant.ofEpochSecond(0, dueNs) + ", which could go on for ever: set a later time");
            }
            if (reachedNs != END_OF_TIME) {
                ofKind.set(dueNs);
            }
        }

        private void requireClock() {
            if (!usesClock) {
                throw new IllegalStateException("the function has no clock: make its usesClock() return true");
            }
        }
    }
}
