package io.millrace.engine.internal.job;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.Job;
import io.millrace.engine.JobState;
import io.millrace.engine.JournalException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.JournalSettings;
import io.millrace.engine.internal.plan.Plan;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * Runs stand-ins for a job until the JIT has compiled its code. Each round is a new job, so that the paths of a first row and of an empty
 * state are compiled too, and the real job's first rows don't throw compiled code away.
 */
public final class WarmUp {
    /** Enough for the optimising compiler to take up each method that a row passes through. */
    private static final long MIN_ROWS = 200_000;

    /** Of three classes, since a call that has met so many is compiled to take any other, such as the real sink's. */
    private static final List<Sink> IDLE_SINKS = List.of(row -> {}, row -> {}, row -> {});

    private static final int MIN_ROUNDS = 2 * IDLE_SINKS.size();
    private static final Duration STRETCH = Duration.ofMillis(500);

    /** The JIT never quite rests, since starting and closing the stand-ins gives it more to do. */
    private static final long QUIET_MS_PER_STRETCH = 25;

    /** A compilation counts only once it is over, so one quiet stretch proves little. */
    private static final int QUIET_STRETCHES = 2;

    private static final Duration LIMIT = Duration.ofSeconds(10);

    private final Function<JobSettings, Plan> planner;
    private final JobSettings settings;
    private final Consumer<Job> feed;

    public WarmUp(Function<JobSettings, Plan> planner, JobSettings settings, Consumer<Job> feed) {
        this.planner = planner;
        this.settings = settings;
        this.feed = feed;
    }

    /** Says whether the JIT fell quiet in time. */
    public boolean run() {
        return run(LIMIT);
    }

    /** It begins no stretch of rounds after the limit. */
    public boolean run(Duration limit) {
        planner.apply(settings).nodes().forEach(node -> node.compiler().noteWarmUp());
        long startNs = System.nanoTime();
        long rows = 0;
        int round = 0;
        int quietStretches = 0;
        while (System.nanoTime() - startNs < limit.toNanos()) {
            long stretchStartNs = System.nanoTime();
            long compiledMs = compiledMs();
            do {
                rows += runRound(round++);
            } while (System.nanoTime() - stretchStartNs < STRETCH.toNanos());
            quietStretches = compiledMs() - compiledMs <= QUIET_MS_PER_STRETCH ? quietStretches + 1 : 0;
            if (round >= MIN_ROUNDS && rows >= MIN_ROWS && quietStretches >= QUIET_STRETCHES) {
                return true;
            }
        }
        return false;
    }

    private long runRound(int round) {
        JournalSettings journal = settings.journal();
        if (journal == null) {
            return runJob(round, null);
        }
        Path folder;
        try {
            folder = Files.createTempDirectory("millrace-warm-up");
        } catch (IOException e) {
            throw new JournalException(
                    "can't make a temporary folder for the warm-up's journal (" + e
                            + "): set java.io.tmpdir to one that can be written",
                    e);
        }
        try {
            return runJob(round, JournalSettings.defaults(folder).withForcing(journal.forcesEachFrame()));
        } finally {
            IoUtil.delete(folder.toFile(), true);
        }
    }

    private long runJob(int round, @Nullable JournalSettings journal) {
        Plan plan = planner.apply(settings.forStandIn(journal));
        Job job = RunningJob.startStandIn(plan, () -> IDLE_SINKS.get(round % IDLE_SINKS.size()));
        try (job) {
            feed(job);
        }
        long rows =
                job.metrics().inputs().stream().mapToLong(InputMetrics::read).sum();
        if (rows == 0) {
            throw new IllegalArgumentException("the feed for warming up '" + plan.name()
                    + "' published no row: have it publish a sample of real ones each time it is called");
        }
        return rows;
    }

    private void feed(Job job) {
        try {
            feed.accept(job);
        } catch (IllegalStateException refused) {
            // A job that has taken all the rows it wants has had its round. Closing one that has failed throws the
            // cause.
            if (job.state() == JobState.RUNNING) {
                throw refused;
            }
        }
    }

    private static long compiledMs() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        return jit == null || !jit.isCompilationTimeMonitoringSupported() ? 0 : jit.getTotalCompilationTime();
    }
}
