package io.millrace.engine.internal.metrics;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** How long sampled rows took to reach a sink. Any thread may record, and never waits for a reader. */
public final class LatencyRecorder {
    /** The stamp of a row that is no sample. Any other is the {@link System#nanoTime} of its publishing. */
    public static final long NO_STAMP = 0;

    private static final long LONGEST_NS = TimeUnit.DAYS.toNanos(1);
    private static final int DIGITS = 2;

    private final Recorder recorder = new Recorder(LONGEST_NS, DIGITS);
    private final Histogram total = new Histogram(LONGEST_NS, DIGITS);
    private @Nullable Histogram interval;

    public void record(long stampNs) {
        if (stampNs != NO_STAMP) {
            recorder.recordValue(Math.max(0, Math.min(System.nanoTime() - stampNs, LONGEST_NS)));
        }
    }

    synchronized Histogram snapshot() {
        interval = recorder.getIntervalHistogram(interval);
        total.add(interval);
        return total.copy();
    }
}
