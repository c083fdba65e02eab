package io.millrace.operators.internal.keyed;

import io.millrace.operators.KeyContext;
import io.millrace.operators.State;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import java.time.Instant;
import java.util.function.LongFunction;

/** What a keyed function sees of its step during one call. The {@link ProcessOperator}'s thread owns it. */
final class CallContext implements KeyContext, LateMarker {
    // Why the function is called. Not an enum, since storing a reference costs a collector barrier.
    static final int ROW = 0;
    static final int TIMER = 1;
    static final int CLOCK_TIMER = 2;

    long reachedNs = Operator.NO_TIME;
    long clockNs = Operator.NO_TIME;
    int cause;

    /** The key's value, as a store address and as a {@link Memory} pointer. */
    long key;

    long pointer;
    long order;
    boolean changesTimers;

    private final OperatorContext context;
    private final StateSlot[] slots;
    private final KeyTimers timers;
    private final KeyTimers clockTimers;
    private final boolean usesClock;
    private final LongFunction<FlatRow> keyAt;
    private long timeNs;

    CallContext(
            OperatorContext context,
            StateSlot[] slots,
            KeyTimers timers,
            KeyTimers clockTimers,
            boolean usesClock,
            LongFunction<FlatRow> keyAt) {
        this.context = context;
        this.slots = slots;
        this.timers = timers;
        this.clockTimers = clockTimers;
        this.usesClock = usesClock;
        this.keyAt = keyAt;
    }

    void begin(int newCause, long newKey, long newPointer, long newTimeNs, long newOrder) {
        cause = newCause;
        key = newKey;
        pointer = newPointer;
        timeNs = newTimeNs;
        order = newOrder;
        changesTimers = false;
    }

    @Override
    public void late(Row row) {
        context.late(FlatRow.of(row), timeNs);
    }

    @Override
    public FlatRow key() {
        return keyAt.apply(pointer);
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
    @SuppressWarnings({"ReferenceEquality", "unchecked"}) // A slot is of the class that its spec names.
    public <T> T state(State<T> state) {
        return (T) (slots.length > 0 && slots[0].spec == state ? slots[0] : slotOf(state));
    }

    @Override
    public void setTimer(long dueNs) {
        set(timers, TIMER, dueNs);
    }

    @Override
    public void cancelTimer(long dueNs) {
        changesTimers = true;
        timers.cancel(dueNs);
    }

    @Override
    public void setClockTimer(long dueNs) {
        requireClock();
        set(clockTimers, CLOCK_TIMER, dueNs);
    }

    @Override
    public void cancelClockTimer(long dueNs) {
        changesTimers = true;
        clockTimers.cancel(dueNs);
    }

    @SuppressWarnings("ReferenceEquality") // It is nearly always the same object, and equals() costs more.
    private StateSlot slotOf(State<?> state) {
        for (StateSlot slot : slots) {
            if (slot.spec == state) {
                return slot;
            }
        }
        for (StateSlot slot : slots) {
            if (slot.spec.equals(state)) {
                return slot;
            }
        }
        throw new IllegalArgumentException(
                "the state '" + state.name() + "' is not declared: pass it to process() after the function");
    }

    private void set(KeyTimers ofKind, int kind, long dueNs) {
        if (cause == kind && dueNs <= timeNs) {
            throw new IllegalArgumentException("the timer for " + Instant.ofEpochSecond(0, timeNs) + " sets one for "
                    + Instant.ofEpochSecond(0, dueNs) + ", which could go on for ever: set a later time");
        }
        if (reachedNs != Operator.END_OF_TIME) {
            changesTimers = true;
            ofKind.set(dueNs);
        }
    }

    private void requireClock() {
        if (!usesClock) {
            throw new IllegalStateException("the function has no clock: make its usesClock() return true");
        }
    }
}
