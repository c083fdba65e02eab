package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Keeps a fixed-width value of the first or the last row by event time, ties by arrival. State: {@code | status | time | slot |}. */
public record FirstLastSlot(Column column, boolean last) implements Accumulator.Pure {
    static final int TIME = 8;
    static final int LOW = 16;
    private static final int HIGH = 24;

    static final long EMPTY = 0;
    static final long HOLDS_NULL = 1;
    static final long HOLDS_VALUE = 2;

    /** Creates the accumulator for a column of any type. */
    public static Accumulator of(StateStore store, Column column, boolean last) {
        return column.isVariable() ? new FirstLastBlob(store, column, last) : new FirstLastSlot(column, last);
    }

    /**
     * Whether a value at this time replaces the state's. To keep ties in order of arrival, callers merge the later
     * state into the earlier.
     */
    static boolean isReplaced(long at, long timeNs, boolean last) {
        return Memory.getLong(at) == EMPTY || (timeNs >= Memory.getLong(at + TIME)) == last;
    }

    @Override
    public StateStruct struct(StateStore store) {
        StateStruct struct =
                new StateStruct(store).word("status", 0).word("time", TIME).word("low", LOW);
        return column.isWide() ? struct.word("high", HIGH) : struct;
    }

    @Override
    public int sizeBytes() {
        return LOW + column.slotBytes();
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (isReplaced(at, timeNs, last)) {
            keep(at, row.has(column) ? HOLDS_VALUE : HOLDS_NULL, timeNs, row.highBits(column), row.slot(column));
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        if (Memory.getLong(from) != EMPTY && isReplaced(at, Memory.getLong(from + TIME), last)) {
            keep(at, Memory.getLong(from), Memory.getLong(from + TIME), high(from), Memory.getLong(from + LOW));
        }
        return true;
    }

    @Override
    public boolean mergesExactly() {
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (Memory.getLong(at) == HOLDS_VALUE) {
            out.putDecimal(target, high(at), Memory.getLong(at + LOW));
        }
    }

    private void keep(long at, long status, long timeNs, long high, long low) {
        Memory.putLong(at, status);
        Memory.putLong(at + TIME, timeNs);
        Memory.putLong(at + LOW, low);
        if (column.isWide()) {
            Memory.putLong(at + HIGH, high);
        }
    }

    private long high(long at) {
        return column.isWide() ? Memory.getLong(at + HIGH) : 0;
    }
}
