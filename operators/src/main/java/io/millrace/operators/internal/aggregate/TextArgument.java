package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;

/** Feeds a numeric accumulator from a STRING or JSON column. */
record TextArgument(NumberReader text, Accumulator inner) implements Feeding {
    TextArgument(Column column, String name, Function<Column, Accumulator> overNumbers) {
        this(new NumberReader(column, name), overNumbers.apply(NumberReader.NUMBER));
    }

    @Override
    public boolean add(FlatRow row, long timeNs, UnsafeBuffer page, long address) {
        return inner.add(text.number(), timeNs, page, address);
    }

    @Override
    public void undo(FlatRow row, UnsafeBuffer page, long address) {
        inner.undo(text.number(), page, address);
    }
}
