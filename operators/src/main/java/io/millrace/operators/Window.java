package io.millrace.operators;

/**
 * A way to divide a stream into groups of rows, from {@link Windows}. Immutable. Only Millrace implements this
 * interface.
 */
public interface Window {
    /** The name of the TIMESTAMP field that holds a result's window start. */
    String START = "window_start";

    /** The name of the TIMESTAMP field that holds a result's window end. */
    String END = "window_end";
}
