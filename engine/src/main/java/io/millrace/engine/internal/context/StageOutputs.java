package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.SinkNode;

/** Where a stage's results go, and what its operators need to tell their host. */
public interface StageOutputs {
    StageOutputs DISCARD = sink -> (row, timeNs, sequence, revision, stampNs) -> {};

    RowTarget targetOf(SinkNode sink);

    /** Sends on all that the stage holds back, because it is about to wait. */
    default void flush() {}

    /** Called, in the middle of an entry, when an operator ends the inputs. */
    default void onEnding() {}

    /** Sends a checkpoint to the threads of the stage's sinks that may block. */
    default void checkpoint() {}
}
