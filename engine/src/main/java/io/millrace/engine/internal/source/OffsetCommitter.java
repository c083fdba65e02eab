package io.millrace.engine.internal.source;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.context.JournalAccess;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobThreads;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A thread that tells a partitioned source how far its job has got. It closes the source, since the last commit follows the job's end. */
final class OffsetCommitter {
    private static final long PERIOD_MS = 1000;

    /** The offsets are only for show, so a server that is unavailable doesn't hold the job's end up for long. */
    private static final long EXIT_MS = 3000;

    /** Servers forget offsets that stand still for days. */
    private static final int ROUNDS_PER_REFRESH = 3600;

    private final PartitionedSource source;
    private final JobInput input;
    private final JournalAccess journal;
    private final String reader;
    private final CountDownLatch jobEnded = new CountDownLatch(1);
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private Map<Integer, Long> committed = Map.of();
    private boolean failing;

    private OffsetCommitter(PartitionedSource source, JobInput input, JobContext jobContext) {
        this.source = source;
        this.input = input;
        this.journal = jobContext.journal();
        this.reader = journal.nameFor(input.name())
                .orElse("millrace-" + jobContext.plan().name() + "-" + input.name());
    }

    static void start(PartitionedSource source, JobInput input, JobContext jobContext) {
        OffsetCommitter committer = new OffsetCommitter(source, input, jobContext);
        JobThreads.helper("millrace-" + jobContext.plan().name() + "-offsets-" + input.name(), committer::run)
                .start();
        jobContext.lifecycle().whenEnded(() -> {
            committer.jobEnded.countDown();
            committer
                    .done
                    .completeOnTimeout(false, EXIT_MS, TimeUnit.MILLISECONDS)
                    .join();
        });
    }

    private void run() {
        try {
            for (long round = 1; !jobEnded.await(PERIOD_MS, TimeUnit.MILLISECONDS); round++) {
                commit(round % ROUNDS_PER_REFRESH == 0);
            }
            commit(false);
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the thread that commits offsets", e);
        } finally {
            SourceMerger.closeQuietly(input.node());
            done.complete(true);
        }
    }

    private void commit(boolean evenIfSame) {
        Map<Integer, Long> offsets = input.latest().partitions().nextOffsets();
        if (offsets.isEmpty() || (offsets.equals(committed) && !evenIfSame)) {
            return;
        }
        try {
            journal.force();
            source.commit(reader, offsets);
            committed = offsets;
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                JobLifecycle.LOG.log(
                        System.Logger.Level.WARNING,
                        "'" + input.name() + "' can't commit its offsets, which changes no result: "
                                + JobFailures.reason(e));
            }
            failing = true;
        }
    }
}
