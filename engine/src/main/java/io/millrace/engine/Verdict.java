package io.millrace.engine;

/** What came of a {@link Publisher#check}. */
public enum Verdict {
    /** The answer row is filled. Another branch may still have found the row bad or late, and counted it so. */
    ANSWERED,
    /** The row was processed, and a filter or a mapper kept it from the reply. */
    FILTERED,
    /** The row came too late, and has no answer. */
    LATE,
    /** The row was bad, and the job goes on. Under {@link FailurePolicy#fail()} the check throws instead. */
    BAD
}
