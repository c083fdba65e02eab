package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.restore.Playback;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;

/** Keeps a replay to the recorded pacing, and reports its progress. One thread owns it. */
public final class ReplayPacer implements Playback.Watcher {
    private static final int ENTRIES_PER_REPORT = 1 << 16;
    private static final long MAX_PARK_NS = 100_000_000;

    private final SequenceRange range;
    private final double speed;
    private final Replay.Progress progress;
    private final JobClock clock;
    private long reportAt;
    private long firstNs = Long.MIN_VALUE;
    private long lastNs = Long.MIN_VALUE;
    private long startedNs;

    /** A speed of 0 is no pacing. */
    public ReplayPacer(SequenceRange range, double speed, Replay.Progress progress, JobClock clock) {
        this.range = range;
        this.speed = speed;
        this.progress = progress;
        this.clock = clock;
    }

    @Override
    public void before(long sequence, long timeNs) {
        if (sequence >= reportAt) {
            reportAt = sequence + ENTRIES_PER_REPORT;
            report(sequence);
        }
        if (speed > 0 && timeNs > lastNs && sequence >= range.first()) {
            await(sequence, timeNs);
        }
    }

    private void await(long sequence, long timeNs) {
        if (firstNs == Long.MIN_VALUE) {
            firstNs = timeNs;
            startedNs = clock.peekNs();
        }
        lastNs = timeNs;
        long dueNs = Durations.plus(startedNs, (long) ((timeNs - firstNs) / speed));
        while (clock.peekNs() < dueNs) {
            report(sequence);
            clock.park(Math.min(dueNs - clock.peekNs(), MAX_PARK_NS));
        }
    }

    private void report(long sequence) {
        if (Thread.currentThread().isInterrupted()) {
            throw new IllegalStateException("the thread was interrupted while it replayed sequence " + sequence);
        }
        progress.at(sequence, range.last());
    }
}
