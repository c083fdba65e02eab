package io.millrace.bench.measure;

import io.millrace.bench.contest.Pace;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.workload.Checksum;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Runs one entry with no JMH around it, as a profiler wants it, and prints the time of each second's events. */
public final class ProfilerRun {
    private ProfilerRun() {}

    /** The arguments are a workload, an entry's name, and the seconds to run. */
    public static void main(String[] args) throws Exception {
        Workload workload = Workloads.named(args[0]);
        long eventsPerStride = CheckedRun.eventsPerStride(workload);
        try (CheckedRun heat = new CheckedRun(
                Roster.find(args[0], args[1]), workload, Checksum.of(workload), new Results(), Pace.FLAT_OUT)) {
            for (int second = 0; second < Integer.parseInt(args[2]); second++) {
                long startNs = System.nanoTime();
                long events = 0;
                while (System.nanoTime() - startNs < TimeUnit.SECONDS.toNanos(1)) {
                    heat.stride();
                    events += eventsPerStride;
                }
                System.out.printf(Locale.ROOT, "%.1f ", (double) (System.nanoTime() - startNs) / events);
            }
        }
        System.out.println("ns per event, and the checksum is right");
    }
}
