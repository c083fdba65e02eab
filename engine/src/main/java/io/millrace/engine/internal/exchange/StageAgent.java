package io.millrace.engine.internal.exchange;

import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;

/** What a thread does with the entries of its ring. Only that thread calls it. */
public interface StageAgent {
    /** Called before the first entry. */
    default void onBegin() {}

    /** Takes the reader's current entry. */
    void onEntry(RingReader entry);

    /** The same, and it may move the reader on and take more. It returns how many it took. */
    default int onEntries(RingReader reader) {
        onEntry(reader);
        return 1;
    }

    /** Called whenever the ring is empty, and now and then while it isn't. It sends on all that was held back. */
    void betweenEntries(RingReader reader);

    /** The longest that the thread may park. */
    default long maxParkNs() {
        return RingWriter.FOREVER_NS;
    }

    /** Whether to leave the rest of the ring unread. */
    boolean mustHalt();

    /** Called after the last entry, unless the thread halted or failed. */
    default void onDrained() {}

    /** Records what one of the methods above threw. */
    void onFailure(String threadName, Throwable cause);

    /** Called once reading is over. The thread then skips entries until the ring is closed, here or by its writer. */
    default void onStopped(Ring ring) {
        ring.close();
    }

    /** Called for each entry that a halt or a failure left unread. */
    default void onSkipped(RingReader entry) {}

    /** Called last, whatever happened. */
    void release();
}
