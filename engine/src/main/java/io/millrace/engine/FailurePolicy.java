package io.millrace.engine;

import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.row.Schema;

/**
 * What becomes of a bad row: one that can't be read, has no time, or makes a function throw an exception. It is counted
 * either way, and leaves the failing operator's state unchanged. An {@link Error}, a failing sink and the state limit always
 * fail the job. Immutable. Only Millrace implements this interface.
 */
public interface FailurePolicy {
    /**
     * The schema of dead letters: {@code input}, {@code operator}, {@code sequence}, {@code place} (such as a file and line, or NULL),
     * {@code reason}, and {@code row}, which is the row as JSON or the record as it was read, cut after 1,048,576 characters.
     */
    Schema DEAD_LETTER = Schema.builder()
            .string("input")
            .string("operator")
            .int64("sequence")
            .string("place")
            .string("reason")
            .string("row")
            .build();

    /** Fails the job. Results from before the bad row still reach their sinks. */
    static FailurePolicy fail() {
        return BadRowSpec.FAIL;
    }

    /** Goes on without the row. */
    static FailurePolicy drop() {
        return new BadRowSpec(false, false, null);
    }

    /** Goes on without the row, and sends a {@link #DEAD_LETTER} about it to a sink. */
    static FailurePolicy deadLetter(Sink sink) {
        return new BadRowSpec(false, false, sink);
    }
}
