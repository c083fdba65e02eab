package io.millrace.engine;

/** Says that a pipeline, or the way it was asked to run, makes no sense. It comes before any row is read or sink is opened. */
public final class InvalidPipelineException extends IllegalArgumentException {
    /** The message names the step, the bad value and the fix. */
    public InvalidPipelineException(String message) {
        super(message);
    }

    /** As above, for a refusal that came from elsewhere. */
    public InvalidPipelineException(String message, Throwable cause) {
        super(message, cause);
    }
}
