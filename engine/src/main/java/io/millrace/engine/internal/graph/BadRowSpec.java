package io.millrace.engine.internal.graph;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Sink;
import org.jspecify.annotations.Nullable;

/** A {@link FailurePolicy}'s content. */
public record BadRowSpec(boolean failsJob, @Nullable Sink deadLetters) {
    public static final BadRowSpec FAIL = new BadRowSpec(true, null);
}
