package io.millrace.operators.internal.accumulator;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;

/**
 * Feeds an accumulator only the rows in which a BOOLEAN column is true. The inner accumulator must neither refuse rows
 * nor parse text as numbers.
 */
public record FilteredAccumulator(Column condition, Accumulator inner) implements AccumulatorDecorator {

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        return row.slot(condition) == 0 || inner.add(row, timeNs, page, address);
    }
}
