package io.millrace.operators.internal.aggregate;

import io.millrace.operators.WindowFunction;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.RowPool;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PageView;
import java.util.AbstractList;
import java.util.Objects;
import java.util.RandomAccess;

/** Hands a window's rows to a {@link WindowFunction}. */
public final class WindowRows extends RowList {
    private final WindowFunction function;
    private final RowBuffer results;
    private final RowPool views;
    private final Rows rows = new Rows();

    WindowRows(Computation.Site site, UserComputations.Apply spec) {
        super(site);
        this.function = site.context().callable(WindowFunction.class, spec.function());
        this.results = new RowBuffer(site.context().newRow(spec.schema()));
        this.views = RowPool.ofViews(keptSchema());
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        out.putSlot(target, weight(address));
    }

    /** The function's results, valid until the next call. It throws {@link BadRowException} if the function fails. */
    public RowBuffer apply(long address, long startNs, long endNs) {
        rows.size = sort(address, true);
        views.takeAllBack();
        results.clear(endNs - 1);
        try {
            function.apply(startNs, endNs, rows, results);
        } catch (Exception cause) {
            throw UserComputations.failed("the window's function", cause);
        } finally {
            rows.size = 0;
        }
        return results;
    }

    private final class Rows extends AbstractList<Row> implements RandomAccess {
        private int size;

        @Override
        public Row get(int index) {
            return row(Objects.checkIndex(index, size), views.lend());
        }

        @Override
        public int size() {
            return size;
        }
    }
}
