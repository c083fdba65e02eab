package io.millrace.engine;

import java.util.List;
import org.HdrHistogram.Histogram;

/** A job's counters at one moment. Immutable. Only Millrace implements this interface. */
public interface JobMetrics {
    /** The counters of the named input. */
    InputMetrics input(String name);

    /** The counters of every input, in the order that they were added. */
    List<InputMetrics> inputs();

    /** The rows that sinks and replies have taken, without late rows and dead letters. A row for a server counts once it is committed. */
    long rowsOut();

    /** The sum of every sink's {@link StepMetrics#rowsWaiting}. */
    long rowsWaiting();

    /** The window results that a function failed on. These belong to no one input row. */
    long badResults();

    /** The results of windows and joins that came too late for a later step, as after their input has come back from idleness. */
    long lateResults();

    /** The off-heap memory that holds state. */
    long stateBytes();

    /** The counters of the named input, operator or sink. */
    StepMetrics step(String name);

    /** The counters of every input, operator and sink, in the order that they were added. */
    List<StepMetrics> steps();

    /** The counter of the named rule. It throws {@link IllegalArgumentException} unless just one step has a rule of that name. */
    RuleMetrics rule(String name);

    /** The counter of every rule, in the order that they were written. */
    List<RuleMetrics> rules();

    /** Every thread that reads a ring, in the order that {@link Pipeline#explain} shows. */
    List<StageMetrics> stages();

    /**
     * The nanoseconds from the publishing of a row until a sink or the reply got a result of it, since the job started, to two
     * digits. Each producer samples about one row a millisecond. The histogram is the caller's own copy.
     */
    Histogram latencyNs();
}
