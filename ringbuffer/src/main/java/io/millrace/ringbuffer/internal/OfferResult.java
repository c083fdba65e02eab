package io.millrace.ringbuffer.internal;

/** The result of offering entries to a ring. */
public enum OfferResult {
    /** The reader will see them, unless it has failed. */
    ACCEPTED,
    /** There was no room in the time allowed. */
    FULL,
    /** The ring takes no more. */
    CLOSED,
    /** The thread was interrupted while it waited. Its flag is still set. */
    INTERRUPTED
}
