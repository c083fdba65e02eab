package io.millrace.bench.measure;

import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.own.JobLaps;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import io.millrace.engine.Job;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Runs one of Millrace's entries for a long time, and holds its first eleventh against the ten after it. */
public final class Endurance {
    public static final String COLLECTIONS = "collections";
    public static final String BYTES = "bytes per event, all threads";
    public static final String COST_GROWTH = "time per event, late over early";
    public static final String STATE_GROWTH = "state, late over early";

    private static final long WARM_UP_NS = TimeUnit.SECONDS.toNanos(5);

    private Endurance() {}

    /** The arguments are the {@link Checksum}, the workload, the entry's name, and the seconds to run. */
    public static void main(String[] args) throws Exception {
        Workload workload = Workloads.named(args[1]);
        long partNs = TimeUnit.SECONDS.toNanos(Integer.parseInt(args[3])) / 11;
        try (CheckedRun heat = new CheckedRun(
                Roster.find(args[1], args[2]), workload, Checksum.parse(args[0]), new Results(), Pace.FLAT_OUT)) {
            Job job = ((JobLaps) heat.contender()).job();
            Histogram early = Percentiles.newHistogram();
            Histogram late = Percentiles.newHistogram();
            run(heat, WARM_UP_NS, Percentiles.newHistogram());
            long collections = collections();
            long bytes = allocatedBytes();
            run(heat, partNs, early);
            long earlyStateBytes = job.metrics().stateBytes();
            run(heat, 10 * partNs, late);
            double events =
                    (double) (early.getTotalCount() + late.getTotalCount()) * CheckedRun.eventsPerStride(workload);
            Measurement.report(BYTES, (allocatedBytes() - bytes) / events);
            Measurement.report(COLLECTIONS, (double) (collections() - collections));
            Measurement.report("million events", events / 1e6);
            Measurement.report(COST_GROWTH, (double) late.getValueAtPercentile(50) / early.getValueAtPercentile(50));
            Measurement.report(STATE_GROWTH, (double) job.metrics().stateBytes() / earlyStateBytes);
        }
    }

    private static void run(CheckedRun heat, long forNs, Histogram stridesNs) throws Exception {
        long endNs = System.nanoTime() + forNs;
        for (long startNs = System.nanoTime(); startNs < endNs; startNs = System.nanoTime()) {
            heat.stride();
            stridesNs.recordValue(System.nanoTime() - startNs);
        }
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }

    private static long allocatedBytes() {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                .sum();
    }
}
