package io.millrace.engine;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Reducer;
import io.millrace.operators.Window;
import io.millrace.operators.WindowFunction;
import io.millrace.row.Schema;
import java.time.Duration;

/** A stream cut into windows, waiting for what to compute. Only Millrace implements this interface. */
public interface WindowedStream {
    /**
     * Lets rows count this long after the watermark has passed. Each such row makes its tumbling or sliding window fire again with the whole
     * updated result, so that window can't feed another. A session fires once, this long after its end. The default is 0.
     */
    WindowedStream allowedLateness(Duration lateness);

    /** Also sends the rows that no window can take any more to a sink. With or without one, they are counted as late. */
    WindowedStream lateRowsTo(Sink sink);

    /** Gives one row for each key and window: the key fields, {@link Window#START}, {@link Window#END}, then the aggregates. */
    RowStream aggregate(Aggregate... aggregates);

    /**
     * Gives one row for each key and window: the key fields, {@link Window#START}, {@link Window#END}, then the accumulator's. Sliding
     * and session windows keep their rows and fold them when they fire, since two accumulators can't be merged.
     */
    RowStream reduce(Schema accumulator, Reducer reducer);

    /** Keeps each window's rows, and gives whatever a function makes of them. A global window's trigger sees their number as {@code window_rows}. */
    RowStream apply(Schema output, WindowFunction function);
}
