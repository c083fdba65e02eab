package io.millrace.engine;

/** Where a {@link Job} is in its life. It only moves down this list. */
public enum JobState {
    /** Its threads are starting and its sinks are opening. */
    STARTING,
    /** It takes rows. */
    RUNNING,
    /** It takes no more rows, and is finishing those that it has. */
    STOPPING,
    /** Every row is done, the sinks are closed and the state is freed. */
    STOPPED,
    /** It gave up; {@link Job#failure()} says why. */
    FAILED
}
