package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/**
 * Keeps the least or the greatest value of a fixed-width column. State: {@code | seen | slot |}.
 *
 * @param isShort whether the difference of any two values fits a long
 */
public record MinMax(
        Column column, boolean isDouble, boolean isShort, int direction, PresenceFlag presence, int lowAt, int highAt)
        implements PresenceFlag.Holder {
    public MinMax(Column column, boolean greatest, PresenceFlag presence) {
        this(
                column,
                column.is(FieldType.Kind.DOUBLE),
                column.is(FieldType.Kind.DECIMAL) && !column.isWide(),
                greatest ? 1 : -1,
                presence,
                presence.ownBytes(),
                presence.ownBytes() + Long.BYTES);
    }

    @Override
    public MinMax with(PresenceFlag shared) {
        return new MinMax(column, direction > 0, shared);
    }

    @Override
    public StateStruct struct(StateStore store) {
        StateStruct struct = presence.struct(store, "seen").word("low", lowAt);
        return column.isWide() ? struct.word("high", highAt) : struct;
    }

    @Override
    public int sizeBytes() {
        return lowAt + column.slotBytes();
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
        if (presence.isSet(from)) {
            offer(high(from), Memory.getLong(from + lowAt), at);
        }
        return true;
    }

    @Override
    public boolean mergesExactly() {
        return true;
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (presence.isSet(at)) {
            out.putDecimal(target, high(at), Memory.getLong(at + lowAt));
        }
    }

    @Override
    public boolean canRemove() {
        return presence.isOwn();
    }

    @Override
    public boolean removeAt(FlatRow row, long at, Rest rest) {
        if (row.has(column) && compareWithKept(row.highBits(column), row.slot(column), at) == 0) {
            findAgain(row.highBits(column), row.slot(column), at, rest);
        }
        return true;
    }

    /** It stops at another copy of the extreme that has left, so a run of equal values costs little. */
    private void findAgain(long high, long low, long at, Rest rest) {
        Memory.putLong(at, 0);
        for (int i = rest.size() - 1; i >= 0 && !(presence.isSet(at) && compareWithKept(high, low, at) == 0); i--) {
            addAt(rest.row(i), 0, at);
        }
    }

    private void offer(long high, long low, long at) {
        if (!isDouble && !column.isWide()) {
            // Branch-free, since whether a value is a new extreme, or the first, is unpredictable.
            long kept = Memory.getLong(at + lowAt);
            long replaces = (direction > 0 ? isLess(kept, low) : isLess(low, kept)) | presence.ifUnset(at);
            Memory.putLong(at + lowAt, kept ^ ((kept ^ low) & replaces));
        } else if (!presence.isSet(at) || compareWithKept(high, low, at) * direction > 0) {
            Memory.putLong(at + lowAt, low);
            if (column.isWide()) {
                Memory.putLong(at + highAt, high);
            }
        }
        if (presence.isOwn()) {
            Memory.putLong(at, 1);
        }
    }

    /** All ones if {@code one < other}, else 0. */
    private long isLess(long one, long other) {
        long difference = one - other;
        return (isShort ? difference : difference ^ ((one ^ other) & (difference ^ one))) >> 63;
    }

    private int compareWithKept(long high, long low, long at) {
        if (isDouble) {
            return Double.compare(Double.longBitsToDouble(low), Memory.getDouble(at + lowAt));
        }
        return Int128.compare(high, low, high(at), Memory.getLong(at + lowAt));
    }

    private long high(long at) {
        return column.isWide() ? Memory.getLong(at + highAt) : Memory.getLong(at + lowAt) >> 63;
    }
}
