package io.millrace.bench.measure;

import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import java.util.concurrent.Semaphore;
import org.HdrHistogram.Histogram;

/**
 * A stretch of W2 at a fixed rate: when each event is due, and how long after that its result came. The k-th result answers the k-th
 * event, so an engine that falls behind is charged for every event that waits.
 *
 * <p>The thread that brings a slice's last result sleeps until the next slice, and so spins on no core while other engines have their turn.
 */
final class Slice extends Results {
    /** Time for the sleeping threads to wake. */
    private static final long LEAD_NS = 20_000_000;

    private final Histogram latenciesNs = Percentiles.newHistogram();
    private final Semaphore ended = new Semaphore(0);
    private final Semaphore resumed = new Semaphore(0);

    // The two threads' own times, far enough apart not to share a cache line.
    private static final int SENDER = 16;
    private static final int SINK = 48;
    private static final int INTERVAL = 1;
    private static final int LEFT = 2;
    private final long[] dueNs = new long[64];

    private boolean sinkSleeps;

    final Pace pace = () -> {
        if (System.nanoTime() < dueNs[SENDER]) {
            return false;
        }
        dueNs[SENDER] += dueNs[SENDER + INTERVAL];
        return true;
    };

    /** Call it before the sender is told to go on. */
    void begin(long intervalNs, long events) {
        latenciesNs.reset();
        dueNs[SENDER] = System.nanoTime() + LEAD_NS;
        dueNs[SENDER + INTERVAL] = intervalNs;
        dueNs[SINK] = dueNs[SENDER];
        dueNs[SINK + INTERVAL] = intervalNs;
        dueNs[SINK + LEFT] = events;
        wakeSink();
    }

    /** Waits for the slice's last result. The histogram is valid until the next slice. */
    Histogram awaitEnd() {
        ended.acquireUninterruptibly();
        sinkSleeps = true;
        return latenciesNs;
    }

    void wakeSink() {
        if (sinkSleeps) {
            sinkSleeps = false;
            resumed.release();
        }
    }

    @Override
    public void add(long digest) {
        latenciesNs.recordValue(System.nanoTime() - dueNs[SINK]);
        super.add(digest);
        dueNs[SINK] += dueNs[SINK + INTERVAL];
        if (--dueNs[SINK + LEFT] == 0) {
            ended.release();
            resumed.acquireUninterruptibly();
        }
    }
}
