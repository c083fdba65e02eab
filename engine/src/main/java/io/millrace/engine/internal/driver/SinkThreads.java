package io.millrace.engine.internal.driver;

import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.ringbuffer.internal.Ring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The rings and threads of an inline version's sinks that may block. Only a job that replies has any. */
final class SinkThreads {
    private static final long MOMENT_NS = 1_000_000;
    private static final long POLL_NS = 20_000;

    final Map<Node, Ring> rings = new HashMap<>();

    /** Completes once each thread has closed its sink. */
    final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    private final Plan plan;
    private final List<StageThread> threads = new ArrayList<>();
    private final CompletableFuture<Boolean> begin = new CompletableFuture<>();
    private final AtomicInteger unfinished;
    private int started;

    SinkThreads(Plan plan) {
        this.plan = plan;
        this.unfinished = new AtomicInteger(plan.sinkStages().size() + 1);
        plan.sinkStages()
                .forEach(stage -> rings.put(
                        stage.nodes().get(0), StagedVersion.threadOf(stage).newRing()));
    }

    /** Call it once the runner is built, since a job's first stage state is the runner's. */
    void build(JobContext jobContext, SinkWriters sinkWriters, JobLifecycle job, Runnable onFailure) {
        StageThread.Crew crew = new StageThread.Crew(job, begin, onFailure, this::finishOne);
        for (Plan.Stage stage : plan.sinkStages()) {
            Node sink = stage.nodes().get(0);
            threads.add(new StageThread(
                    StagedVersion.threadOf(stage),
                    Objects.requireNonNull(rings.get(sink)),
                    new SinkAgent(sinkWriters.of(stage)[0], sink.schema(), jobContext),
                    crew));
        }
    }

    boolean isEmpty() {
        return threads.isEmpty();
    }

    /** They read nothing until {@link #begin}. */
    void start() {
        for (StageThread thread : threads) {
            thread.start();
            started++;
        }
    }

    void begin() {
        begin.complete(true);
    }

    /** Says whether every ring runs empty within a moment. No row may be added meanwhile. */
    boolean awaitEmpty() {
        long startNs = System.nanoTime();
        for (StageThread thread : threads) {
            LockSupport.unpark(thread);
            while (thread.ring().usedSlots() > 0) {
                if (System.nanoTime() - startNs > MOMENT_NS) {
                    return false;
                }
                LockSupport.parkNanos(POLL_NS);
            }
        }
        return true;
    }

    /** Call it once, after the last row. Each thread ends when it has drained its ring. */
    void close() {
        rings.values().forEach(Ring::close);
        begin.complete(false);
        for (int unstarted = started; unstarted < threads.size(); unstarted++) {
            finishOne();
        }
        finishOne();
    }

    /** Releases a caller that waits at a full ring, and a sink that heeds interrupts. Any thread may call it. */
    void abandon() {
        rings.values().forEach(Ring::close);
        threads.forEach(Thread::interrupt);
    }

    Stream<StageMetrics> metrics() {
        return threads.stream().map(StageThread::metrics);
    }

    private void finishOne() {
        if (unfinished.decrementAndGet() == 0) {
            finished.complete(true);
        }
    }
}
