package io.millrace.operators.internal.window;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.DeferredReduce;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.aggregate.WindowRows;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.collection.Deques;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The row that a window's results are written to, and the reporting of results that fail. One thread owns it. */
final class WindowResult {
    private static final int MAX_SHOWN_CHARS = 200;

    final FlatRow row;
    final Column[] columns;

    private final OperatorContext context;
    private final int keyCount;
    private final int rowsOffset;
    private final @Nullable WindowRows windowRows;
    private final @Nullable DeferredReduce deferredReduce;

    WindowResult(OperatorContext context, Grouping grouping, Aggregator aggregator) {
        this.context = context;
        this.row = context.newRow(grouping.output());
        this.columns = Column.allOf(row.schema());
        this.keyCount = grouping.keys().size();
        this.rowsOffset = aggregator.sizeBytes() - Deques.ROOT_BYTES;
        this.windowRows = aggregator.windowRows();
        this.deferredReduce = aggregator.deferredReduce();
    }

    /** Clears the row, and sets the window's bounds. */
    FlatRow begin(long startNs, long endNs) {
        row.reset();
        row.putSlot(columns[keyCount], startNs);
        row.putSlot(columns[keyCount + 1], endNs);
        return row;
    }

    /**
     * The window function's results for a state's rows; null if there is no such function. Throws {@link
     * BadRowException} if it fails.
     */
    @Nullable
    RowBuffer apply(long state, long startNs, long endNs) {
        return windowRows == null ? null : windowRows.apply(state + rowsOffset, startNs, endNs);
    }

    /** Reports the rows that a deferred reducer refused, and returns whether there is a result to emit. */
    boolean reportRefusals() {
        return deferredReduce == null || deferredReduce.reportRefusals(context);
    }

    /** Reports a result that can't be computed. */
    void reject(Consumer<FlatRow> keyWriter, long startNs, long endNs, BadRowException problem) {
        String window;
        try {
            keyWriter.accept(begin(startNs, endNs));
            window = RowText.shorten(RowText.of(row, row.schema().fields().subList(0, keyCount + 1)), MAX_SHOWN_CHARS);
        } catch (BadRowException keyTooLarge) {
            window = "the window from " + Instant.ofEpochSecond(0, startNs);
        }
        BadRowException placed = new BadRowException("in " + window + ", " + problem.getMessage());
        placed.initCause(problem.getCause());
        context.reject(row, placed);
    }
}
