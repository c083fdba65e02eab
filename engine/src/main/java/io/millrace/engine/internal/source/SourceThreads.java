package io.millrace.engine.internal.source;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.input.InputPartitions;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.lifecycle.JobThreads;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The threads that read a job's sources: one for each live source, and one for all the others. */
public final class SourceThreads {
    /** Long enough for a source that can be interrupted to be closed by its own thread. */
    private static final long EXIT_MS = 200;

    private final JobContext jobContext;
    private final JobDriver driver;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<Flowing> flowing = new CopyOnWriteArrayList<>();

    /** The inputs that have not ended. The job stops by itself once there are none. */
    private final AtomicInteger openInputs;

    private record Flowing(FlowSource<?> source, CompletableFuture<Boolean> fed) {}

    public SourceThreads(JobContext jobContext, JobDriver driver) {
        this.jobContext = jobContext;
        this.driver = driver;
        this.openInputs = new AtomicInteger(awaited(jobContext.plan().inputs().stream()));
    }

    /** Fails the job where its journal's offsets are those of other logs than it now reads. */
    public void checkIdentities() {
        for (JobInput input : driver.runner().inputs()) {
            long journaled = input.partitions().identity();
            boolean fits = input.node().source() instanceof PartitionedSource source
                    ? journaled == InputPartitions.NO_IDENTITY || journaled == PartitionTracker.identityOf(source)
                    : !input.partitions().isInUse();
            if (!fits) {
                jobContext
                        .lifecycle()
                        .fail(
                                input.name(),
                                0,
                                new IOException(
                                        "the journal's offsets are those of another source, or of a topic that has been deleted and made again: read the same as before, or "
                                                + JobRemedies.START_OVER.advice()));
            }
        }
    }

    /** Returns once the tables are loaded. */
    public void start() {

        List<JobInput> ended = driver.runner().inputs().stream()
                .filter(input -> jobContext.journal().hadEnded(input.index()))
                .toList();
        ended.forEach(input -> SourceMerger.closeQuietly(input.node()));
        List<JobInput> others = driver.runner().inputs().stream()
                .filter(input -> input.node().source() != null && !ended.contains(input))
                .toList();
        if (openInputs.addAndGet(-awaited(ended.stream().map(JobInput::node))) == 0) {
            others.forEach(input -> SourceMerger.closeQuietly(input.node()));
            driver.stop(ChronoUnit.FOREVER.getDuration());
        } else {
            read(others);
        }
    }

    /** Keeps the job from stopping by itself for lack of these many inputs, which an update is about to add or, if it is negative, has not added after all. */
    public void expect(int inputs) {
        if (inputs != 0 && openInputs.addAndGet(inputs) == 0) {
            JobThreads.helper(
                            "millrace-" + jobContext.plan().name() + "-closer",
                            () -> driver.stop(ChronoUnit.FOREVER.getDuration()))
                    .start();
        }
    }

    /** Begins to read the open sources of these inputs of the running version. */
    public void read(List<JobInput> sourced) {
        sourced.stream()
                .filter(input -> input.node().staysCurrent())
                .map(input -> start("source-" + input.name(), List.of(input)))
                .toList()
                .forEach(SourceMerger::awaitTables);
        List<JobInput> merged =
                sourced.stream().filter(input -> !input.node().isLive()).toList();
        if (!merged.isEmpty()) {
            start("sources", merged).awaitTables();
        }
        sourced.stream()
                .filter(input -> input.node().isLive() && !input.node().staysCurrent())
                .forEach(input -> start("source-" + input.name(), List.of(input)));
    }

    /** Lets the values that Flow publishers have handed over into the job, and returns what is left of the time. */
    public Duration drain(Duration timeout) {
        if (flowing.isEmpty()) {
            return timeout;
        }
        long startNs = System.nanoTime();
        flowing.forEach(flow -> flow.source.cutOff());
        CompletableFuture.allOf(flowing.stream().map(Flowing::fed).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, TimeUnit.NANOSECONDS.convert(timeout) / 2, TimeUnit.NANOSECONDS)
                .join();
        Duration left = timeout.minusNanos(System.nanoTime() - startNs);
        return left.isNegative() ? Duration.ZERO : left;
    }

    public void awaitExit() {
        threads.forEach(SourceThreads::awaitExit);
    }

    private SourceMerger start(String name, List<JobInput> inputs) {
        JobContext version = driver.version().jobContext();
        SourceMerger sources = new SourceMerger(inputs, driver, version);
        for (JobInput input : inputs) {
            if (input.node().source() instanceof PartitionedSource source) {
                OffsetCommitter.start(source, input, version);
            }
        }
        Thread thread = JobThreads.helper(
                "millrace-" + jobContext.plan().name() + "-" + name,
                () -> feed(sources, awaited(inputs.stream().map(JobInput::node))));
        threads.add(thread);
        if (inputs.get(0).node().source() instanceof FlowSource<?> source) {
            flowing.add(new Flowing(source, sources.fed));
        }
        thread.start();
        jobContext.lifecycle().whenEnded(() -> {
            if (!sources.isClosed()) {
                // On a thread of its own, since closing a reader can wait for the very read that is stuck.
                JobThreads.helper(thread.getName() + "-closer", () -> {
                            thread.interrupt();
                            awaitExit(thread);
                            sources.closeSources();
                        })
                        .start();
            }
        });
        return sources;
    }

    private void feed(SourceMerger sources, int inputs) {
        try {
            if (sources.feed() && inputs > 0 && openInputs.addAndGet(-inputs) == 0) {
                // No time limit: nobody asked to close, and a slow reader of the results is no failure.
                driver.stop(ChronoUnit.FOREVER.getDuration());
            }
        } catch (Throwable cause) {
            jobContext.lifecycle().fail(Thread.currentThread().getName(), 0, cause);
            driver.stop(jobContext.plan().settings().closeTimeout());
        }
    }

    /** How many of these the job's end waits for. A table that stays current only serves the other inputs, if there are any. */
    private int awaited(Stream<InputNode> inputs) {
        boolean hasOthers = !jobContext.plan().inputs().stream().allMatch(InputNode::staysCurrent);
        return (int)
                inputs.filter(input -> !(hasOthers && input.staysCurrent())).count();
    }

    private static void awaitExit(Thread thread) {
        try {
            thread.join(EXIT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
