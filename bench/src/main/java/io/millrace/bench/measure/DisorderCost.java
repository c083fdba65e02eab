package io.millrace.bench.measure;

import io.millrace.bench.disorder.Burst;
import io.millrace.bench.disorder.BurstJob;
import io.millrace.bench.disorder.DisorderCase;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Measures one case of disorder: the CPU time of ten small bursts and of one that is ten times as large, in turn. */
public final class DisorderCost {
    public static final String ROWS = "Rows in the large burst";
    public static final String SMALL_NS = "Small burst, ns a row";
    public static final String LARGE_NS = "Large burst, ns a row";
    public static final String RATIO = "Ten times the rows, times the CPU";

    private static final List<Integer> LARGE_ROWS = List.of(10_000, 30_000, 100_000);
    private static final int TIMES = 10;

    /** After a burst that takes longer, no larger one is tried, since a square would make it ten times as long. */
    private static final long GUARD_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long WARM_UP_NS = TimeUnit.MILLISECONDS.toNanos(1200);
    private static final long MEASURE_NS = TimeUnit.MILLISECONDS.toNanos(800);
    private static final int FEWEST_TURNS = 3;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final DisorderCase of;
    private final BurstJob job;

    private record Checked(Burst burst, long checksum) {}

    private DisorderCost(DisorderCase of, BurstJob job) {
        this.of = of;
        this.job = job;
    }

    /** The argument is the name of a {@link DisorderCase}. */
    public static void main(String[] args) {
        DisorderCase of = DisorderCase.valueOf(args[0]);
        try (BurstJob job = new BurstJob(of)) {
            new DisorderCost(of, job).measure();
        }
    }

    private void measure() {
        Checked large = checked(LARGE_ROWS.get(0), 0);
        long warmNs = 0;
        while (warmNs < WARM_UP_NS) {
            warmNs += cpuNs(large);
        }
        for (int rows : LARGE_ROWS.subList(1, LARGE_ROWS.size())) {
            if (cpuNs(large) > GUARD_NS) {
                break;
            }
            large = checked(rows, 0);
        }
        int rows = large.burst.ticks().size();
        // The small bursts all differ, so that the processor can't learn their branches by heart.
        List<Checked> small = IntStream.rangeClosed(1, TIMES)
                .mapToObj(seed -> checked(rows / TIMES, seed))
                .toList();
        List<Double> smallNs = new ArrayList<>();
        List<Double> largeNs = new ArrayList<>();
        List<Double> ratios = new ArrayList<>();
        long spentNs = 0;
        while (ratios.size() < FEWEST_TURNS || spentNs < MEASURE_NS) {
            long allSmallNs = small.stream().mapToLong(this::cpuNs).sum();
            long oneLargeNs = cpuNs(large);
            smallNs.add((double) allSmallNs / rows);
            largeNs.add((double) oneLargeNs / rows);
            ratios.add((double) TIMES * oneLargeNs / allSmallNs);
            spentNs += allSmallNs + oneLargeNs;
        }
        Measurement.report(ROWS, rows);
        Measurement.report(SMALL_NS, Percentiles.median(smallNs));
        Measurement.report(LARGE_NS, Percentiles.median(largeNs));
        Measurement.report(RATIO, Percentiles.median(ratios));
    }

    private Checked checked(int rows, long seed) {
        Burst burst = of.burst(rows, seed);
        return new Checked(burst, of.expected(burst));
    }

    private long cpuNs(Checked checked) {
        long startNs = THREADS.getCurrentThreadCpuTime();
        long checksum = job.play(checked.burst);
        long tookNs = THREADS.getCurrentThreadCpuTime() - startNs;
        if (checksum != checked.checksum) {
            throw new IllegalStateException(of.label() + " has the checksum " + checksum + " over "
                    + checked.burst.ticks().size() + " rows, and its reference " + checked.checksum);
        }
        return tookNs;
    }
}
