package io.millrace.operators.internal;

import java.lang.invoke.VarHandle;

/** A count that one thread at a time increments with plain stores. Any thread may read a slightly stale value. */
public final class Counter {
    private long count;

    public void increment() {
        count++;
    }

    public void add(long more) {
        count += more;
    }

    /** Sets the count from a checkpoint. Call it before the job starts. */
    public void restore(long saved) {
        count = saved;
    }

    public long get() {
        VarHandle.acquireFence(); // Keeps a polling reader from holding on to an old value.
        return count;
    }
}
