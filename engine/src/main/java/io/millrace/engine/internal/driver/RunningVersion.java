package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.Sequencer;

/** One version of a job's pipeline, as its driver runs it. */
public interface RunningVersion {
    Sequencer sequencer();

    SinkWriters sinkWriters();

    default StageRunner runner() {
        return sequencer().runner();
    }

    default JobContext jobContext() {
        return runner().jobContext();
    }

    /** For a version that is not yet the job's: starts its later stages. The caller owns its runner until the swap. */
    default void startBehind() {}

    /** For the runner's owner: waits until every stage and sink has taken and flushed all so far, and returns false if one fails first. */
    boolean drain();

    /** For a version that is not the job's, or no longer: closes the sinks that it still has, ends its threads and frees its state. */
    void retire();
}
