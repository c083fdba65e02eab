package io.millrace.engine.internal.source;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.driver.JobDriver;
import io.millrace.engine.internal.driver.StagedDriver;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.ringbuffer.internal.EntryBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Reads some of a job's sources on one thread, merged by event time, so that a run over the same files repeats exactly. */
public final class SourceMerger {
    /** Completes once it offers no more records. */
    final CompletableFuture<Boolean> fed = new CompletableFuture<>();

    private final List<SourceReader> feeds;

    private final JobLifecycle lifecycle;
    private final CompletableFuture<Boolean> tablesLoaded = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    SourceMerger(List<JobInput> inputs, JobDriver driver, JobContext jobContext) {
        EntryBatch batch =
                driver instanceof StagedDriver && inputs.stream().allMatch(input -> canBatch(input, inputs.size() == 1))
                        ? new EntryBatch()
                        : null;
        this.feeds = inputs.stream()
                .map(input -> {
                    int port = driver.sequencer().ports().portOf(input.index());
                    return new SourceReader(
                            input,
                            port,
                            driver.newChannel(input, port),
                            batch,
                            jobContext,
                            inputs.size() > 1,
                            () -> tablesLoaded.complete(true));
                })
                .toList();
        this.lifecycle = jobContext.lifecycle();
    }

    /** Whether it is certain that no row will be left waiting in a batch. */
    private static boolean canBatch(JobInput input, boolean alone) {
        Source source = input.node().source();
        return input.rateLimiter() == null
                && (source instanceof StoredSource stored
                        ? stored.isStored()
                        : alone && source instanceof PartitionedSource);
    }

    /** Reads until every source has ended or the job has, and says whether it was the former. It closes the sources. */
    boolean feed() {
        try {
            readMerged(true);
            tablesLoaded.complete(true);
            readMerged(false);
            return true;
        } catch (JobFailedException | IllegalStateException refused) {
            if (lifecycle.isRunning()) {
                throw refused;
            }
            return false;
        } finally {
            tablesLoaded.complete(false);
            closeSources();
            fed.complete(true);
        }
    }

    /** Waits until every table's rows are ahead of any that can be published, or the job has ended. */
    void awaitTables() {
        tablesLoaded.join();
    }

    private void readMerged(boolean tables) {
        List<SourceReader> open = new ArrayList<>();
        for (SourceReader sourceReader : feeds) {
            if (sourceReader.input.node().loadsFirst() == tables && sourceReader.advance()) {
                open.add(sourceReader);
            }
        }
        while (!open.isEmpty()) {
            SourceReader earliest = earliest(open);
            earliest.offerRow();
            if (!earliest.advance()) {
                open.remove(earliest);
            }
        }
    }

    boolean isClosed() {
        return closed.get();
    }

    /** Closes each source once, but for those that an {@link OffsetCommitter} will. Any thread may call it. */
    void closeSources() {
        if (!closed.getAndSet(true)) {
            for (SourceReader sourceReader : feeds) {
                if (!(sourceReader.source instanceof PartitionedSource)) {
                    closeQuietly(sourceReader.input.node());
                }
                if (sourceReader.source instanceof FlowSource<?> flow) {
                    sourceReader.input.counters().shed().add(flow.unread());
                }
            }
        }
    }

    public static void open(InputNode node) {
        Source source = node.source();
        try {
            if (source != null) {
                source.open();
            }
        } catch (IOException | RuntimeException e) {
            throw JobFailures.of(node.name(), 0, null, e);
        }
    }

    /** For a source that has given all that it will, so that a failure to close changes no result. */
    public static void closeQuietly(InputNode node) {
        closeQuietly(node.name(), node.source());
    }

    public static void closeQuietly(String input, @Nullable Source source) {
        try {
            if (source != null) {
                source.close();
            }
        } catch (IOException | RuntimeException e) {
            JobLifecycle.LOG.log(System.Logger.Level.WARNING, () -> "can't close the source of '" + input + "'", e);
        }
    }

    /** Ties go to the input that was added first. */
    private static SourceReader earliest(List<SourceReader> open) {
        SourceReader earliest = open.get(0);
        for (int i = 1; i < open.size(); i++) {
            if (open.get(i).timeNs < earliest.timeNs) {
                earliest = open.get(i);
            }
        }
        return earliest;
    }
}
