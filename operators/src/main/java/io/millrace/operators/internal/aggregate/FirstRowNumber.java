package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;

/** Notes when a group began. State: {@code | number of its first row |}. */
record FirstRowNumber(OperatorContext context) implements Accumulator {
    @Override
    public Struct struct(StateStore store) {
        return new Struct(store).word("number", 0);
    }

    @Override
    public int sizeBytes() {
        return Long.BYTES;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        if (page.getLong(StateStore.offset(address)) == 0) {
            page.putLong(StateStore.offset(address), context.rowNumber());
        }
        return true;
    }

    @Override
    public boolean merge(PageView page, long address, PageView otherPage, long other) {
        throw new IllegalStateException("only tumbling windows number their groups, and those are never merged");
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {}
}
