package io.millrace.operators.internal.aggregate;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;

/** Feeds an accumulator only the rows in which a BOOLEAN column is true. That one neither refuses rows nor reads text as numbers. */
record Conditional(Column condition, Accumulator inner) implements Feeding {

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        return row.slot(condition) == 0 || inner.add(row, timeNs, page, address);
    }
}
