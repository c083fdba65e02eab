package io.millrace.engine;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Window;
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
}
