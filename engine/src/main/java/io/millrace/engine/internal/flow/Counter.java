package io.millrace.engine.internal.flow;

import java.util.concurrent.atomic.AtomicLong;

/** A count that one thread at a time raises with plain stores, and that any thread may read. */
public final class Counter {
    private final AtomicLong count = new AtomicLong();

    public void increment() {
        count.setOpaque(count.getPlain() + 1);
    }

    public long get() {
        return count.getOpaque();
    }
}
