package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.SinkNode;

/** What a stage's operators need from the thread that runs them. */
public interface StageOutputs {
    RowTarget targetOf(SinkNode sink);

    /** Sends on all that the stage holds back, because it is about to wait. */
    void flush();

    /** Called, in the middle of an entry, when an operator ends the inputs. */
    void onEnding();

    /** Sends a checkpoint to the threads of the stage's sinks that may block. */
    default void checkpoint() {}
}
