package io.millrace.operators.internal;

import java.lang.invoke.VarHandle;

/** A count that one thread at a time raises with plain stores, and that any thread may read, a moment behind. */
public final class Counter {
    private long count;

    public void increment() {
        count++;
    }

    public void add(long more) {
        count += more;
    }

    /** Before the job starts. */
    public void restore(long saved) {
        count = saved;
    }

    public long get() {
        VarHandle.acquireFence(); // Keeps a polling reader from holding on to an old value.
        return count;
    }
}
