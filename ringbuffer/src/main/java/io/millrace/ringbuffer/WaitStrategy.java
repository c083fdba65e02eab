package io.millrace.ringbuffer;

/** What a stage's thread does while its ring is empty, from the least CPU to the lowest latency. */
public enum WaitStrategy {
    /** Parks until a producer wakes it. It uses no CPU while idle, and the first row after a lull costs its producer a system call. */
    BLOCKING,
    /** Sleeps for up to a millisecond at a time. Producers never make a system call. */
    SLEEPING,
    /** Yields its core to other threads, and otherwise uses all of it. */
    YIELDING,
    /** Busy-spins, which uses a whole core. Give the thread a core of its own. */
    SPINNING
}
