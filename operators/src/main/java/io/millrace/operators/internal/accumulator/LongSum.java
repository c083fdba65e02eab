package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Sums BIGINTs. State: {@code | seen | sum |}. */
public record LongSum(Column column, PresenceFlag presence, int sumAt) implements PresenceFlag.Holder {
    public LongSum(Column column, PresenceFlag presence) {
        this(column, presence, presence.ownBytes());
    }

    @Override
    public LongSum with(PresenceFlag shared) {
        return new LongSum(column, shared);
    }

    @Override
    public StateStruct struct(StateStore store) {
        return presence.struct(store, "seen").word("sum", sumAt);
    }

    @Override
    public int sizeBytes() {
        return sumAt + Long.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (row.has(column)) {
            long value = row.slot(column);
            long before = Memory.getLong(at + sumAt);
            try {
                Memory.putLong(at + sumAt, Math.addExact(before, value));
            } catch (ArithmeticException overflow) {
                return false;
            }
            if (presence.isOwn()
                    && before == 0) { // A sum other than 0 has already seen a value. The flag counts, so that undo can
                // reverse it.
                Memory.putLong(at, Memory.getLong(at) + 1);
            }
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        long before = Memory.getLong(at + sumAt);
        long value = Memory.getLong(from + sumAt);
        if (presence.isOwn()) {
            Memory.putLong(at, Memory.getLong(at) | Memory.getLong(from));
        }
        Memory.putLong(at + sumAt, before + value);
        return !overflows(before, value);
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (presence.isSet(at)) {
            out.putSlot(target, Memory.getLong(at + sumAt));
        }
    }

    @Override
    public boolean canRefuse() {
        return true;
    }

    @Override
    public void undoAt(FlatRow row, long at) {
        if (row.has(column)) {
            Memory.putLong(at + sumAt, Memory.getLong(at + sumAt) - row.slot(column));
            if (presence.isOwn() && Memory.getLong(at + sumAt) == 0) {
                Memory.putLong(at, Memory.getLong(at) - 1);
            }
        }
    }

    private static boolean overflows(long a, long b) {
        return ((a ^ (a + b)) & (b ^ (a + b))) < 0;
    }
}
