package io.millrace.operators.internal.accumulator;

import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.Int128;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.StateStore;

/** Sums DECIMALs or BIGINTs in 128 bits, for their sum or their mean. State: {@code | count | low | high |}. */
public record WideSum(Column column, boolean mean, PresenceFlag presence, int lowAt, int highAt)
        implements PresenceFlag.Holder {
    public WideSum(Column column, boolean mean, PresenceFlag presence) {
        this(column, mean, presence, presence.ownBytes(), presence.ownBytes() + Long.BYTES);
    }

    @Override
    public boolean canShare() {
        return !mean;
    }

    @Override
    public WideSum with(PresenceFlag shared) {
        return new WideSum(column, mean, shared);
    }

    @Override
    public StateStruct struct(StateStore store) {
        return presence.struct(store, "count").word("low", lowAt).word("high", highAt);
    }

    @Override
    public int sizeBytes() {
        return highAt + Long.BYTES;
    }

    @Override
    public boolean addAt(FlatRow row, long timeNs, long at) {
        return !row.has(column) || addTo(at, 1, row.highBits(column), row.slot(column));
    }

    @Override
    public boolean mergeAt(long at, long from) {
        return addTo(at, Memory.getLong(from), Memory.getLong(from + highAt), Memory.getLong(from + lowAt));
    }

    @Override
    public boolean mergesExactly() {
        return !column.isWide();
    }

    @Override
    public void writeAt(long at, FlatRow out, Column target) {
        if (!presence.isSet(at)) {
            return;
        }
        long high = Memory.getLong(at + highAt);
        long low = Memory.getLong(at + lowAt);
        if (mean) {
            out.putSlot(
                    target, Double.doubleToLongBits(Int128.toDouble(high, low, column.type()) / Memory.getLong(at)));
        } else if (target.is(FieldType.Kind.BIGINT) && high != low >> 63) {
            throw new BadRowException(
                    "'" + target.name() + "' overflows BIGINT: declare the field as DECIMAL or DOUBLE");
        } else {
            out.putDecimal(target, high, low);
        }
    }

    @Override
    public boolean canRefuse() {
        return true;
    }

    @Override
    public void undoAt(FlatRow row, long at) {
        if (row.has(column)) {
            long low = row.slot(column);
            addTo(at, -1, Int128.negatedHigh(row.highBits(column), low), -low);
        }
    }

    /** Returns false, and changes nothing, if the sum would have more than 38 digits. */
    @Override
    public boolean canRemove() {
        return presence.isOwn();
    }

    @Override
    public boolean removeAt(FlatRow row, long at, Rest rest) {
        long low = row.slot(column);
        return !row.has(column) || addTo(at, -1, Int128.negatedHigh(row.highBits(column), low), -low);
    }

    private boolean addTo(long at, long count, long high, long low) {
        long sumLow = Memory.getLong(at + lowAt) + low;
        long sumHigh = Memory.getLong(at + highAt) + high + Int128.carry(sumLow, low);
        if (sumHigh != sumLow >> 63 && !Int128.hasAtMostDigits(sumHigh, sumLow, FieldType.MAX_PRECISION)) {
            return false;
        }
        if (presence.isOwn()) {
            Memory.putLong(at, Memory.getLong(at) + count);
        }
        Memory.putLong(at + lowAt, sumLow);
        Memory.putLong(at + highAt, sumHigh);
        return true;
    }
}
