package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.key.KeyShare;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;

/** Feeds a numeric accumulator from a STRING or JSON column. */
record TextArgument(NumberReader text, Accumulator numeric) implements Accumulator {
    TextArgument(Column column, String name, Function<Column, Accumulator> overNumbers) {
        this(new NumberReader(column, name), overNumbers.apply(NumberReader.NUMBER));
    }

    @Override
    public int sizeBytes() {
        return numeric.sizeBytes();
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        return numeric.add(text.number(), timeNs, page, address);
    }

    @Override
    public void undo(FlatRow row, UnsafeBuffer page, long address) {
        numeric.undo(text.number(), page, address);
    }

    @Override
    public boolean merge(UnsafeBuffer page, long address, UnsafeBuffer otherPage, long other) {
        return numeric.merge(page, address, otherPage, other);
    }

    @Override
    public void write(UnsafeBuffer page, long address, FlatRow out, Column target) {
        numeric.write(page, address, out, target);
    }

    @Override
    public long weight(long address) {
        return numeric.weight(address);
    }

    @Override
    public boolean ownsBlocks() {
        return numeric.ownsBlocks();
    }

    @Override
    public void release(long address) {
        numeric.release(address);
    }

    @Override
    public void copyFrom(Accumulator other, long from, long to, KeyShare share) {
        numeric.copyFrom(((TextArgument) other).numeric, from, to, share);
    }
}
