package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.logical.Struct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Sums BIGINTs. State: {@code | seen | sum |}. */
record LongSum(Column column) implements Accumulator.Pure {
    private static final int SUM = 8;

    @Override
    public Struct struct(StateStore store) {
        return new Struct(store).word("seen", 0).word("sum", SUM);
    }

    @Override
    public int sizeBytes() {
        return SUM + Long.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        if (row.has(column)) {
            long value = row.slot(column);
            long before = Memory.getLong(at + SUM);
            try {
                Memory.putLong(at + SUM, Math.addExact(before, value));
            } catch (ArithmeticException overflow) {
                return false;
            }
            if (before == 0) { // Any other sum has seen a value. Counted, so that it can be undone.
                Memory.putLong(at, Memory.getLong(at) + 1);
            }
        }
        return true;
    }

    @Override
    public boolean mergeAt(long at, long from) {
        long before = Memory.getLong(at + SUM);
        long value = Memory.getLong(from + SUM);
        Memory.putLong(at, Memory.getLong(at) | Memory.getLong(from));
        Memory.putLong(at + SUM, before + value);
        return !overflows(before, value);
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (Memory.getLong(at) > 0) {
            out.putSlot(target, Memory.getLong(at + SUM));
        }
    }

    @Override
    public boolean canRefuse() {
        return true;
    }

    @Override
    public void undoAt(FlatRow row, long at) {
        if (row.has(column)) {
            Memory.putLong(at + SUM, Memory.getLong(at + SUM) - row.slot(column));
            if (Memory.getLong(at + SUM) == 0) {
                Memory.putLong(at, Memory.getLong(at) - 1);
            }
        }
    }

    private static boolean overflows(long a, long b) {
        return ((a ^ (a + b)) & (b ^ (a + b))) < 0;
    }
}
