package io.millrace.engine.internal.graph;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import org.jspecify.annotations.Nullable;

/** The one {@link FailurePolicy}. */
public record BadRowSpec(boolean failsJob, @Nullable Sink deadLetters) implements FailurePolicy {
    public static final BadRowSpec FAIL = new BadRowSpec(true, null);
}
