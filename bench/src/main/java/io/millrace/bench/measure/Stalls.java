package io.millrace.bench.measure;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The longest waits of one thread's loop, by the wall clock and by the thread's own CPU time. The second leaves out what other threads and processes take. */
final class Stalls {
    /** Reading the CPU time is a system call, so it covers this many steps. */
    private static final int STEPS_PER_READING = 128;

    private static final long LONG_NS = 1_000_000;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private long lastCpuNs = threads.getCurrentThreadCpuTime();
    private long lastNs = System.nanoTime();
    private long steps;
    private long longestNs;
    private long longestCpuNs;
    private long longSteps;

    /** Call it after each step. */
    void step() {
        long nowNs = System.nanoTime();
        longestNs = Math.max(longestNs, nowNs - lastNs);
        longSteps += nowNs - lastNs > LONG_NS ? 1 : 0;
        lastNs = nowNs;
        if (++steps % STEPS_PER_READING == 0) {
            long cpuNs = threads.getCurrentThreadCpuTime();
            longestCpuNs = Math.max(longestCpuNs, cpuNs - lastCpuNs);
            lastCpuNs = cpuNs;
        }
    }

    void say(String phase) {
        Said.say(phase + Growth.LONGEST, longestNs / 1e6);
        Said.say(phase + Growth.LONGEST_ON_CPU, longestCpuNs / 1e6);
        Said.say(phase + ": stalls over 1 ms", (double) longSteps);
    }
}
