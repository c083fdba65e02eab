package io.millrace.journal.internal;

/**
 * The point in a log just after a frame.
 *
 * @param sequence that of the frame's last entry
 * @param timeNs when the frame was written
 */
public record Place(long sequence, long timeNs, long segment, long offset) {
    /** Before the first entry. */
    public static final Place START = new Place(0, Long.MIN_VALUE, 0, 0);
}
