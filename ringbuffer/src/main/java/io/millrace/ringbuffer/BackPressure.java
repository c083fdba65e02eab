package io.millrace.ringbuffer;

import java.time.Duration;

/** What a producer does when the ring is full. Immutable. */
public sealed interface BackPressure {
    /** Waits for room, or until the job stops. This is the default. */
    static BackPressure block() {
        return new Block();
    }

    /** Waits for room, and throws {@link RingFullException} once the time is up. */
    static BackPressure blockFor(Duration timeout) {
        return new BlockFor(timeout);
    }

    /** Drops the newest row at once, and counts it as shed. */
    static BackPressure shed() {
        return new Shed();
    }

    /** See {@link #block()}. */
    record Block() implements BackPressure {}

    /** See {@link #blockFor}. */
    record BlockFor(Duration timeout) implements BackPressure {
        /** Refuses a negative timeout. */
        public BlockFor {
            if (timeout.isNegative()) {
                throw new IllegalArgumentException("the back-pressure timeout is " + timeout + ": give 0 or more");
            }
        }
    }

    /** See {@link #shed()}. */
    record Shed() implements BackPressure {}
}
