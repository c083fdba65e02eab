package io.millrace.engine.internal.job;

import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import org.agrona.concurrent.UnsafeBuffer;

/** What a stage does with the entries of its ring. Only the stage's thread calls it. */
interface StageWork {
    void onEntry(UnsafeBuffer bytes, int offset);

    /** Called whenever the ring is empty, and now and then while it isn't. */
    default void betweenEntries(RingReader reader) {}

    /** The longest that the thread may park. */
    default long maxParkNs() {
        return RingWriter.FOREVER_NS;
    }

    /** The sequence number of the entry at hand. */
    long sequence();

    /** Whether to leave the rest of the ring unread. */
    boolean mustHalt();

    /** Called after the last entry, unless the stage halted or failed. */
    void onDrained();

    /** Called for each entry that the ring had accepted, and that a halt or a failure left unread. */
    default void onSkipped(UnsafeBuffer bytes, int offset) {}

    /** Called last, whatever happened. */
    void release();
}
