package io.millrace.engine.internal.graph;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link FailurePolicy}. */
public record BadRowSpec(
        boolean failsJob,
        boolean sparesPublishers,
        @Nullable Sink deadLetters) implements FailurePolicy {
    public static final BadRowSpec FAIL = new BadRowSpec(true, false, null);

    /** The default of a job that replies. A publisher learns of a bad row from its verdict, but nobody would of a source's. */
    static final BadRowSpec REPLYING = new BadRowSpec(true, true, null);

    /** Whether a job can outlive a bad row. */
    public boolean canGoOn() {
        return !failsJob || sparesPublishers;
    }
}
