package io.millrace.engine;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Window;

/** A stream cut into windows, waiting for what to compute. Only Millrace implements this interface. */
public interface WindowedStream {
    /** Also sends the rows whose window has already fired to a sink. With or without one, they are counted as late. */
    WindowedStream lateRowsTo(Sink sink);

    /** Gives one row for each key and window: the key fields, {@link Window#START}, {@link Window#END}, then the aggregates. */
    RowStream aggregate(Aggregate... aggregates);
}
