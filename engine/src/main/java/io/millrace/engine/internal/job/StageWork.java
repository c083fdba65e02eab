package io.millrace.engine.internal.job;

import org.agrona.concurrent.UnsafeBuffer;

/** What a stage does with the entries of its ring. Only the stage's thread calls it. */
interface StageWork {
    void onEntry(UnsafeBuffer bytes, int offset);

    /** The sequence number of the entry at hand. */
    long sequence();

    /** Whether to leave the rest of the ring unread. */
    boolean mustHalt();

    /** Called after the last entry, unless the stage halted or failed. */
    void onDrained();

    /** Called last, whatever happened. */
    void release();
}
