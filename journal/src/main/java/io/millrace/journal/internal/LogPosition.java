package io.millrace.journal.internal;

/**
 * The point in a log just after a frame.
 *
 * @param sequence that of the frame's last entry
 * @param timeNs when the frame was written
 */
public record LogPosition(long sequence, long timeNs, long segment, long offset) {
    /** Before the first entry. */
    public static final LogPosition START = new LogPosition(0, Long.MIN_VALUE, 0, 0);
}
