package io.millrace.ringbuffer;

/** What a stage's thread does while its ring is empty, from the cheapest to the quickest. */
public enum WaitStrategy {
    /** Parks until a producer wakes it. It uses no CPU while idle, and the first row after a lull costs its producer a system call. */
    BLOCKING,
    /** Naps for up to a millisecond at a time. Producers never make a system call. */
    SLEEPING,
    /** Offers its core to other threads, and otherwise uses all of it. */
    YIELDING,
    /** Uses all of a core. Give it one of its own. */
    SPINNING
}
