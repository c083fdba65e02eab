package io.millrace.engine;

import java.util.concurrent.Flow;

/**
 * A sink for one job, read by one subscriber or one iterator. The job waits while there is no reader or no demand, so read it on
 * another thread than the one that publishes. The stream completes when the job ends, or carries the job's failure. Only Millrace
 * implements this interface.
 *
 * @param <T> the objects that it gives
 */
public interface PullSink<T> extends Sink, Flow.Publisher<T>, Iterable<T> {
    /** The rows that it dropped because its subscriber had cancelled. The job goes on. */
    long rowsAfterCancel();
}
