package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.agrona.concurrent.UnsafeBuffer;

/** Feeds an accumulator only the rows in which a BOOLEAN column is true. That one neither refuses rows nor reads text as numbers. */
record Conditional(Column condition, Accumulator inner) implements Accumulator {

    @Override
    public int sizeBytes() {
        return inner.sizeBytes();
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        return row.slot(condition) == 0 || inner.add(row, timeNs, page, address);
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        return inner.merge(page, address, otherPage, other);
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        inner.write(page, address, out, target);
    }

    @Override
    public boolean ownsBlocks() {
        return inner.ownsBlocks();
    }

    @Override
    public void release(long address) {
        inner.release(address);
    }

    @Override
    public void copyFrom(Accumulator other, long from, long to, KeyShare share) {
        inner.copyFrom(((Conditional) other).inner, from, to, share);
    }
}
