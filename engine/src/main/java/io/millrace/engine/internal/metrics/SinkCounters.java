package io.millrace.engine.internal.metrics;

import io.millrace.operators.internal.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Where the rows for one sink are, between the step that gives them and their destination. It counts from the job's start. */
public final class SinkCounters {
    private final Counter restored = new Counter();
    private final Counter batched = new Counter();
    private final AtomicLong committed;
    private final AtomicLong abandoned;
    private final Counter shed;
    private final List<Counter> queued = new ArrayList<>();

    public SinkCounters(Counter shed) {
        this(shed, new AtomicLong(), new AtomicLong());
    }

    private SinkCounters(Counter shed, AtomicLong committed, AtomicLong abandoned) {
        this.shed = shed;
        this.committed = committed;
        this.abandoned = abandoned;
    }

    /** Those of the same sink in the job's next version. A sink that stays open goes on raising these. */
    SinkCounters next() {
        return new SinkCounters(shed, committed, abandoned);
    }

    /** As an update switches to its version, no row waits. Those that were queued while it caught up went nowhere. */
    void settle() {
        long settled = committed.get() + shed.get() - abandoned.get();
        batched.restore(settled);
        for (Counter counter : queued) {
            counter.restore(settled);
        }
    }

    /** The rows that it had written by the checkpoint that the job starts from. */
    public Counter restored() {
        return restored;
    }

    /** Counts the rows that are put into its ring. The stage that does so asks for it, so that it lies apart from what the sink's thread writes. */
    public Counter newQueued() {
        Counter counter = new Counter();
        queued.add(counter);
        return counter;
    }

    /** The rows that a sink of a server has been handed. They are not out until they are committed. */
    public Counter batched() {
        return batched;
    }

    /** Any thread may call it. */
    public void onCommitted(long rows) {
        committed.addAndGet(rows);
    }

    /** The user has asked to leave a row out. */
    public void onSkipped() {
        shed.increment();
    }

    /** The job has ended before the server had these. */
    public void onAbandoned(long rows) {
        abandoned.addAndGet(rows);
        shed.add(rows);
    }

    long rowsOut() {
        return restored.get() + committed.get();
    }

    /** Those that were sent its way, and are neither among {@code rowsOut} nor left out on purpose. */
    long rowsWaiting(long rowsOut) {
        long settled = rowsOut - restored.get() + shed.get() - abandoned.get();
        long given =
                Math.max(batched.get(), queued.stream().mapToLong(Counter::get).sum());
        return Math.max(0, given - settled);
    }
}
