package io.millrace.engine.internal.driver;

import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.sequence.ProducerPorts;
import io.millrace.engine.internal.sequence.RestoringJournal;
import io.millrace.engine.internal.sequence.Sequencer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** How a job's entries reach its sequencer, and on which threads: inline or staged. */
public interface JobDriver extends RestoringJournal.Requests {
    /** The version that takes the job's entries. Any thread may ask. */
    RunningVersion version();

    /** Builds a version that is to follow it. {@code sequencerOf} gives that its sequencer. */
    RunningVersion build(JobContext next, SinkWriters sinkWriters, Function<StageRunner, Sequencer> sequencerOf);

    /** Sends all further entries to a version that it has built. Call it within a request. */
    void switchTo(RunningVersion next);

    default Sequencer sequencer() {
        return version().sequencer();
    }

    default StageRunner runner() {
        return sequencer().runner();
    }

    /** Opens the sinks and sets the job running. If it throws, it has released everything. */
    void start();

    /** A way in for one producer thread, by one of the {@link ProducerPorts}. */
    InputChannel newChannel(JobInput input, int port);

    /** Lets time move, if no thread of the job's own does. */
    default void poll() {}

    List<StageMetrics> stages();

    /** Whether the calling thread is inside one of the job's callbacks. */
    boolean isInCallback();

    /** Takes no more rows, and ends the job once it has drained or, as a failure, once the time is up. */
    void stop(Duration timeout);
}
