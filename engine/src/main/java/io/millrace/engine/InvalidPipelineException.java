package io.millrace.engine;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;

/** Says that a pipeline, or the way it was asked to run, makes no sense. It comes before any row is read or sink is opened. */
public final class InvalidPipelineException extends IllegalArgumentException implements Diagnosed {
    private final transient Diagnostic diagnostic;

    /** The message names the step, the bad value and the fix. */
    public InvalidPipelineException(String message) {
        this(Diagnostic.of(Diagnostic.Code.INVALID, message));
    }

    /** As above, for a refusal that came from elsewhere. */
    public InvalidPipelineException(String message, Throwable cause) {
        this(message);
        initCause(cause);
    }

    /** For one where a setting may be the fix. */
    public InvalidPipelineException(Diagnostic diagnostic) {
        super(diagnostic.toString());
        this.diagnostic = diagnostic;
    }

    @Override
    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
