package io.millrace.bench.measure;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;

/** A contender whose laps are counted, and whose output is checked at the end. One thread owns it. */
public final class CheckedRun implements AutoCloseable {
    private static final int EVENTS_PER_STRIDE = 900_000;

    private final String who;
    private final Track track;
    private final TempFolder scratch = TempFolder.create();
    private final Checksum expected;
    private final Contender contender;
    private final int lapsPerStride;
    private long laps;

    public CheckedRun(Entry entry, Workload workload, Checksum expected, Results results, Pace pace) throws Exception {
        this.who = entry.name() + " on " + entry.workload();
        this.track = new Track(workload, results, pace, scratch.folder());
        this.expected = expected;
        this.lapsPerStride = lapsPerStride(workload);
        this.contender = entry.starter().start(track);
    }

    /** The laps that are timed as one: about a million events, or one lap that has more. */
    public static int lapsPerStride(Workload workload) {
        return (EVENTS_PER_STRIDE - 1) / workload.eventsPerLap() + 1;
    }

    public static int eventsPerStride(Workload workload) {
        return lapsPerStride(workload) * workload.eventsPerLap();
    }

    public Contender contender() {
        return contender;
    }

    public void stride() throws Exception {
        run(lapsPerStride);
    }

    public void run(int moreLaps) throws Exception {
        contender.run(moreLaps);
        laps += moreLaps;
    }

    @Override
    public void close() throws Exception {
        try (scratch) {
            contender.finish();
        }
        expected.check(who, laps, track.results().checksum());
    }
}
