package io.millrace.cli.internal.bench;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.Job;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobState;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.ringbuffer.WaitStrategy;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/** One benchmark: a job warmed up and measured, and then a bare ring. It is all one job, since each has its own code to warm. */
public final class Bench {
    /** Fewer rows would leave the parts too few to time. */
    public static final int MIN_ROWS = 10_000;

    // Shares of the time. The job's three also share out its rows, where those are limited.
    private static final double WARM_UP = 0.3;
    private static final double THROUGHPUT = 0.2;
    private static final double LATENCY = 0.25;
    private static final double RING_WARM_UP = 0.05;
    private static final double RING_LATENCY = 0.2;

    /** With fewer, percentiles say little, and the gaps between rows outlast the rounds of the warm-up. */
    private static final int MIN_TIMED_ROWS = 100;

    private static final int WARM_UP_ROUNDS = 4;
    private static final int MAX_WARM_UP_ROUNDS = 10;

    /** The JIT counts as busy if it has worked for more than this share of some time. */
    private static final double BUSY_JIT = 0.1;

    private final Stopwatch stopwatch = new Stopwatch(System::nanoTime);
    private final List<Long> rates;
    private final long durationNs;

    public Bench(List<Long> rates, Duration duration) {
        this.rates = List.copyOf(rates);
        this.durationNs = duration.toNanos();
    }

    /** The lowest rate that can be measured in this time, as one of so many. */
    public static long minRate(Duration duration, int rateCount) {
        return (long) Math.ceil(MIN_TIMED_ROWS * rateCount * 1e9 / (RING_LATENCY * duration.toNanos()));
    }

    /** Call it for each stream, once the query's steps are in the graph. */
    public void watch(PipelineGraph graph, PipelineStep stream) {
        JobTarget.addProbe(graph, stream, stopwatch);
    }

    /**
     * Sends the job up to {@code maxRows} rows, closes it, and measures a ring that waits and is pinned as given. It is empty if the
     * job ended by itself.
     */
    public Optional<BenchReport> run(
            Job job, RecordedRows tape, long maxRows, WaitStrategy waitStrategy, OptionalInt cpu) {
        BenchReport.Throughput throughput;
        List<BenchReport.Paced> ofJob;
        JobMetrics metrics;
        try (job) {
            try {
                LoadGenerator sender = new LoadGenerator(tape, new JobTarget(job, tape), stopwatch, System::nanoTime);
                warmUp(sender, share(durationNs, WARM_UP), share(maxRows, WARM_UP));
                throughput = throughput(sender, job, share(maxRows, THROUGHPUT));
                ofJob = latencies(sender, share(durationNs, LATENCY), share(maxRows, 1 - WARM_UP - THROUGHPUT));
            } catch (IllegalStateException stopped) {
                if (job.state() == JobState.RUNNING && job.failure().isEmpty()) {
                    throw stopped;
                }
                return Optional.empty(); // Closing throws the failure, if there was one.
            }
            metrics = job.metrics();
        }
        // After the job, whose thread may have been spinning.
        List<BenchReport.Paced> ofRing;
        Stopwatch ringWatch = new Stopwatch(System::nanoTime);
        tape.rewind();
        try (RingBaseline ring = new RingBaseline(tape, waitStrategy, cpu, ringWatch)) {
            LoadGenerator sender = new LoadGenerator(tape, ring, ringWatch, System::nanoTime);
            warmUp(sender, share(durationNs, RING_WARM_UP), share(maxRows, WARM_UP));
            ofRing = latencies(sender, share(durationNs, RING_LATENCY), share(maxRows, 1 - WARM_UP - THROUGHPUT));
        }
        List<BenchReport.Latency> latencies = new ArrayList<>();
        for (int i = 0; i < rates.size(); i++) {
            latencies.add(new BenchReport.Latency(rates.get(i), ofJob.get(i), ofRing.get(i)));
        }
        return Optional.of(new BenchReport(throughput, latencies, metrics));
    }

    /** Both ways of sending take turns, since the JIT leaves out any path that it has not seen taken. A busy JIT gets more rounds. */
    private void warmUp(LoadGenerator sender, long timeNs, long maxRows) {
        long roundNs = timeNs / WARM_UP_ROUNDS;
        int quietRounds = 0;
        // A compilation counts only once it is over, and can outlast a round. So one quiet round proves little.
        for (int round = 0; round < (quietRounds < 2 ? MAX_WARM_UP_ROUNDS : WARM_UP_ROUNDS); round++) {
            long compiledNs = compilingNs();
            latencies(sender, roundNs / 2, maxRows / MAX_WARM_UP_ROUNDS / 2);
            sender.flatOut(roundNs / 2, maxRows / MAX_WARM_UP_ROUNDS / 2);
            quietRounds = compilingNs() - compiledNs > BUSY_JIT * roundNs ? 0 : quietRounds + 1;
        }
    }

    /** The time that the JIT has spent so far; 0 where the JVM can't tell. */
    private static long compilingNs() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        return jit == null || !jit.isCompilationTimeMonitoringSupported()
                ? 0
                : TimeUnit.MILLISECONDS.toNanos(jit.getTotalCompilationTime());
    }

    private BenchReport.Throughput throughput(LoadGenerator sender, Job job, long maxRows) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] ids = threads.getAllThreadIds();
        long outBefore = job.metrics().rowsOut();
        long compiledNs = compilingNs();
        long[] before = threads.getThreadAllocatedBytes(ids);
        LoadGenerator.Sent sent = sender.flatOut(share(durationNs, THROUGHPUT), maxRows);
        long[] allocated = threads.getThreadAllocatedBytes(ids);
        // A thread that has ended gives -1.
        Arrays.setAll(allocated, i -> Math.max(0, allocated[i] - before[i]));
        return new BenchReport.Throughput(
                sent.rows(),
                sent.elapsedNs(),
                Arrays.stream(allocated).sum(),
                job.metrics().rowsOut() - outBefore,
                sent.rows() == maxRows,
                compilingNs() - compiledNs <= BUSY_JIT * sent.elapsedNs());
    }

    private List<BenchReport.Paced> latencies(LoadGenerator sender, long timeNs, long maxRows) {
        return rates.stream()
                .map(rate -> sender.paced(rate, timeNs / rates.size(), maxRows / rates.size()))
                .toList();
    }

    private static long share(long whole, double part) {
        return (long) (whole * part);
    }
}
