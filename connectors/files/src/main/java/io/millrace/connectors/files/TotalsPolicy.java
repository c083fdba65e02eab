package io.millrace.connectors.files;

/** What to do with the rows of a CSV input that look like totals of the others. */
public enum TotalsPolicy {
    /** They are rows like any other. */
    KEEP,
    /** They are skipped, with a warning. */
    DROP
}
