package io.millrace.engine;

import io.millrace.operators.Aggregate;
import java.time.Duration;

/** See {@link KeyedStream#lookBack}. Immutable: each option gives a new one. Only Millrace implements this interface. */
public interface LookBack {
    /** Lets a row be this far behind the watermark and still get its answer. Rows are kept that much longer. The default is 1 minute. */
    LookBack allowedLateness(Duration lateness);

    /** Also sends the rows that are further behind to a sink. With or without one, they are counted as late. */
    LookBack lateRowsTo(Sink sink);

    /** Gives each row with the aggregates added at its end. Each needs a span, from {@link Aggregate#over} or {@link Aggregate#overRows}. */
    RowStream aggregate(Aggregate... aggregates);
}
