package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.logical.Struct;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Keeps the least or the greatest value of a fixed-width column. State: {@code | seen | slot |}. */
record Extreme(Column column, boolean isDouble, int direction) implements Accumulator.Pure {
    private static final int LOW = 8;
    private static final int HIGH = 16;

    Extreme(Column column, boolean greatest) {
        this(column, column.is(FieldType.Kind.DOUBLE), greatest ? 1 : -1);
    }

    @Override
    public Struct struct(StateStore store) {
        Struct struct = new Struct(store).word("seen", 0).word("low", LOW);
        return column.isWide() ? struct.word("high", HIGH) : struct;
    }

    @Override
    public int sizeBytes() {
        return LOW + column.slotBytes();
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (row.has(column)) {
            offer(row.highBits(column), row.slot(column), at);
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        if (Memory.getLong(from) != 0) {
            offer(high(from), Memory.getLong(from + LOW), at);
        }
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (Memory.getLong(at) != 0) {
            out.putDecimal(target, high(at), Memory.getLong(at + LOW));
        }
    }

    private void offer(long high, long low, long at) {
        if (Memory.getLong(at) != 0 && !isDouble && !column.isWide()) {
            // With no branch, since whether a value is a new extreme can't be foreseen.
            long kept = Memory.getLong(at + LOW);
            long replaces = direction > 0 ? isLess(kept, low) : isLess(low, kept);
            Memory.putLong(at + LOW, kept ^ ((kept ^ low) & replaces));
        } else if (Memory.getLong(at) == 0 || compareWithKept(high, low, at) * direction > 0) {
            Memory.putLong(at, 1);
            Memory.putLong(at + LOW, low);
            if (column.isWide()) {
                Memory.putLong(at + HIGH, high);
            }
        }
    }

    /** All ones if it is, and else 0. */
    private static long isLess(long one, long other) {
        long difference = one - other;
        return (difference ^ ((one ^ other) & (difference ^ one))) >> 63;
    }

    private int compareWithKept(long high, long low, long at) {
        if (isDouble) {
            return Double.compare(Double.longBitsToDouble(low), Memory.getDouble(at + LOW));
        }
        return Int128.compare(high, low, high(at), Memory.getLong(at + LOW));
    }

    private long high(long at) {
        return column.isWide() ? Memory.getLong(at + HIGH) : Memory.getLong(at + LOW) >> 63;
    }
}
