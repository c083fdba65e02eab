package io.millrace.ringbuffer;

/** Says that a producer's time ran out while the ring was full. Nothing was published, and the job goes on. */
public final class RingFullException extends RuntimeException {
    /** The message names the input and the time waited. */
    public RingFullException(String message) {
        super(message);
    }
}
