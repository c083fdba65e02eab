package io.millrace.engine;

import java.util.List;

/** A job's counters at one moment. Immutable. Only Millrace implements this interface. */
public interface JobMetrics {
    /** The counters of the named input. */
    InputMetrics input(String name);

    /** The counters of every input, in the order that they were added. */
    List<InputMetrics> inputs();

    /** The rows that sinks and replies have taken, without late rows and dead letters. */
    long rowsOut();

    /** The window results that a function failed on. These belong to no one input row. */
    long badResults();

    /** The results of windows and joins that came too late for a later step, as after their input has come back from idleness. */
    long lateResults();

    /** The off-heap memory that holds state. */
    long stateBytes();
}
