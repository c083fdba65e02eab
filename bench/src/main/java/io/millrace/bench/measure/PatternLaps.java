package io.millrace.bench.measure;

import com.sun.management.ThreadMXBean;
import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.pattern.PatternRoster;
import io.millrace.bench.workload.Checksum;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Measures one entry on a pattern. It takes turns with the hand-written state machine, so that both feel the machine's moods alike. */
public final class PatternLaps {
    public static final String NS = "ns per event";
    public static final String BYTES = "bytes per event";
    public static final String HAND_NS = "By hand in the same JVM, ns";
    public static final String HAND_RATIO = "Times hand-written";

    private static final int FEWEST_TURNS = 3;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final List<Double> entryNs = new ArrayList<>();
    private final List<Double> handNs = new ArrayList<>();
    private final List<Double> ratios = new ArrayList<>();
    private long bytes;

    private PatternLaps(CheckedRun entry, CheckedRun hand, long forNs) throws Exception {
        long endNs = System.nanoTime() + forNs;
        long othersBytes = bytesOfOtherThreads();
        while (ratios.size() < FEWEST_TURNS || System.nanoTime() < endNs) {
            long ownBytes = THREADS.getCurrentThreadAllocatedBytes();
            double lapNs = lapNs(entry);
            bytes += THREADS.getCurrentThreadAllocatedBytes() - ownBytes;
            // The first lap brings the state machine's data back into the caches.
            hand.run(1);
            double handsLapNs = lapNs(hand);
            entryNs.add(lapNs);
            handNs.add(handsLapNs);
            ratios.add(lapNs / handsLapNs);
        }
        bytes += Math.max(0, bytesOfOtherThreads() - othersBytes);
    }

    /** The arguments are the workload, the entry's name, and the seconds to run, of which the first half is not measured. */
    public static void main(String[] args) throws Exception {
        PatternEvents events = PatternEvents.named(args[0]);
        Checksum expected = Checksum.of(events);
        long halfNs = TimeUnit.SECONDS.toNanos(Long.parseLong(args[2])) / 2;
        PatternLaps measured;
        try (CheckedRun entry =
                        new CheckedRun(Roster.find(args[0], args[1]), events, expected, new Results(), Pace.FLAT_OUT);
                CheckedRun hand = new CheckedRun(
                        Roster.find(args[0], PatternRoster.BY_HAND), events, expected, new Results(), Pace.FLAT_OUT)) {
            System.gc();
            new PatternLaps(entry, hand, halfNs);
            measured = new PatternLaps(entry, hand, halfNs);
        }
        double perLap = events.eventsPerLap();
        Measurement.report(NS, Percentiles.median(measured.entryNs) / perLap);
        Measurement.report(BYTES, measured.bytes / perLap / measured.ratios.size());
        Measurement.report(HAND_NS, Percentiles.median(measured.handNs) / perLap);
        Measurement.report(HAND_RATIO, Percentiles.median(measured.ratios));
    }

    private static double lapNs(CheckedRun run) throws Exception {
        long startNs = System.nanoTime();
        run.run(1);
        return (double) (System.nanoTime() - startNs);
    }

    private static long bytesOfOtherThreads() {
        long[] others = Arrays.stream(THREADS.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().getId())
                .toArray();
        return Arrays.stream(THREADS.getThreadAllocatedBytes(others)).sum();
    }
}
