package io.millrace.bench.measure;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The longest steps of one thread's loop, by the wall clock and by the thread's own CPU time. The second leaves out what other threads and processes take. */
final class Stalls {
    /** Reading the CPU time is a system call, so it is read after a slow step, and else after so many. */
    private static final int STEPS_PER_READING = 128;

    private static final long SLOW_NS = 50_000;
    private static final long LONG_NS = 1_000_000;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private long lastCpuNs = threads.getCurrentThreadCpuTime();
    private long lastNs = System.nanoTime();
    private long steps;
    private long longestNs;
    private long longestCpuNs;
    private long longSteps;
    private long slowNs;

    /** Call it after each step. */
    void step() {
        long nowNs = System.nanoTime();
        long stepNs = nowNs - lastNs;
        longestNs = Math.max(longestNs, stepNs);
        longSteps += stepNs > LONG_NS ? 1 : 0;
        slowNs += stepNs > SLOW_NS ? stepNs : 0;
        lastNs = nowNs;
        if (++steps % STEPS_PER_READING == 0 || stepNs > SLOW_NS) {
            long cpuNs = threads.getCurrentThreadCpuTime();
            longestCpuNs = Math.max(longestCpuNs, Math.min(stepNs, cpuNs - lastCpuNs));
            lastCpuNs = cpuNs;
        }
    }

    void report(String phase) {
        Measurement.report(phase + Growth.LONGEST, longestNs / 1e6);
        Measurement.report(phase + Growth.LONGEST_ON_CPU, longestCpuNs / 1e6);
        Measurement.report(phase + ": stalls over 1 ms", (double) longSteps);
        Measurement.report(phase + ": all stalls over 50 µs together, ms", slowNs / 1e6);
    }
}
