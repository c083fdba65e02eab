package io.millrace.engine;

import java.time.Duration;

/**
 * A {@link Join} by time. Its watermark is the lesser of its two streams', leaving out one that has ended or is idle. Only Millrace implements
 * this interface.
 *
 * @param <J> the kind of join
 */
public interface TimedJoin<J extends TimedJoin<J>> extends Join<J> {
    /** Lets a row be this far behind the watermark without being late. Results that wait, wait that much longer. The default is 0. */
    J allowedLateness(Duration lateness);

    /** Also sends each side's late rows to a sink. With or without one, they are counted. */
    J lateRowsTo(Sink left, Sink right);
}
