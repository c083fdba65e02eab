package io.millrace.engine.internal.commit;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.StageMetrics;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobThreads;
import io.millrace.engine.internal.metrics.MetricsSnapshot;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.internal.Column;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A thread that writes one batch while the next fills. A full batch makes the sink wait, which is the back pressure. */
final class BatchWriter {
    private static final int FULL_BYTES = 4 << 20;

    /** Each transaction forces the journal, and a journal that is forced all the time slows its writer. */
    private static final long JOURNALED_PERIOD_NS = 100_000_000;

    private final TransactionalWriter transactions;
    private final SinkContext context;
    private final long periodNs;
    private final int leastRowBytes;
    private CommitBatch filling;
    private CommitBatch writing;
    private long added;
    private long written;
    private long awaited;
    private long blockedNs;
    private long dueNs = System.nanoTime();
    private boolean finishing;
    private boolean over;
    private @Nullable JobFailedException failure;
    private volatile boolean abandoned;

    private BatchWriter(TransactionalWriter transactions, Schema schema, SinkContext context, long periodNs) {
        this.transactions = transactions;
        this.context = context;
        this.periodNs = periodNs;
        this.leastRowBytes = Column.fixedBytes(schema);
        this.filling = new CommitBatch(schema);
        this.writing = new CommitBatch(schema);
    }

    static BatchWriter start(TransactionalWriter transactions, Schema schema, SinkContext context) {
        BatchWriter batchWriter =
                new BatchWriter(transactions, schema, context, context.journal().isDurable() ? JOURNALED_PERIOD_NS : 0);
        JobThreads.helper(batchWriter.threadName(), batchWriter::run).start();
        return batchWriter;
    }

    synchronized void add(
            Row row, boolean isDelete, long id, long timeNs, long sequence, long markSequence, long markRows)
            throws IOException, InterruptedException {
        while (filling.lengthBytes() >= FULL_BYTES && !over) {
            long sinceNs = System.nanoTime();
            wait();
            blockedNs += System.nanoTime() - sinceNs;
        }
        requireSound();
        filling.add(row, isDelete, id, timeNs, sequence, markSequence, markRows);
        added++;
        if (filling.size() == 1 || filling.lengthBytes() >= FULL_BYTES) {
            notifyAll();
        }
    }

    /** The batch that fills, as if it were a ring with a slot for each row of the size of those in it. */
    synchronized StageMetrics queue() {
        long rows = filling.size();
        long slots = rows == 0 ? FULL_BYTES / leastRowBytes : Math.max(rows, rows * FULL_BYTES / filling.lengthBytes());
        return new MetricsSnapshot.Stage(threadName(), (int) slots, rows, Duration.ofNanos(blockedNs));
    }

    synchronized long rowsAdded() {
        return added;
    }

    synchronized void awaitWritten(long rows) throws IOException, InterruptedException {
        awaited = rows;
        notifyAll();
        while (written < rows) {
            requireSound();
            wait();
        }
    }

    /** Waits until all is written and the destination has let go. An interrupt gives up on the rest. */
    synchronized void finish() throws IOException, InterruptedException {
        finishing = true;
        notifyAll();
        try {
            while (!over && !context.hasEnded().getAsBoolean()) {
                wait();
            }
        } finally {
            abandoned = true;
            context.counters().onAbandoned(added - transactions.rowsWritten());
        }
        requireSound();
    }

    private String threadName() {
        return "millrace-" + context.job() + "-writer-" + context.sink();
    }

    private void requireSound() throws IOException {
        if (failure != null) {
            throw new DiagnosedIOException(failure.diagnostic(), failure.getCause());
        }
    }

    private void run() {
        JobFailedException cause = null;
        try {
            for (CommitBatch batch = take(0); batch != null; batch = take(transactions.upkeepNs())) {
                if (batch.size() > 0) {
                    transactions.write(batch, this::isUnwanted);
                }
            }
            if (!isUnwanted()) {
                transactions.finish();
            }
        } catch (Throwable e) {
            cause = e instanceof JobFailedException named ? named : JobFailures.of(context.sink(), 0, null, e);
            // The job hears it first, or it would blame the row that the sink was being given.
            context.fail().accept(cause);
        } finally {
            try {
                transactions.disconnect();
            } finally {
                end(cause);
            }
        }
    }

    private boolean isUnwanted() {
        return abandoned || context.hasEnded().getAsBoolean();
    }

    /** Notes the last batch as written, and waits for the next. That is empty if no row comes in this time, and null if none ever will. */
    private synchronized @Nullable CommitBatch take(long patienceNs) throws IOException, InterruptedException {
        written += writing.size();
        writing.clear();
        notifyAll();
        long sinceNs = System.nanoTime();
        while (!finishing && (filling.size() == 0 || !isDue())) {
            long nowNs = System.nanoTime();
            if (filling.size() == 0 && nowNs - sinceNs >= patienceNs) {
                return writing;
            }
            TimeUnit.NANOSECONDS.timedWait(this, filling.size() == 0 ? patienceNs - (nowNs - sinceNs) : dueNs - nowNs);
        }
        if (filling.size() == 0) {
            return null;
        }
        if (isUnwanted()) {
            throw new IOException("the job ended with " + filling.size() + " rows not written");
        }
        CommitBatch full = filling;
        filling = writing;
        writing = full;
        dueNs = System.nanoTime() + periodNs;
        notifyAll();
        return full;
    }

    private boolean isDue() {
        return filling.lengthBytes() >= FULL_BYTES || awaited > written || System.nanoTime() - dueNs >= 0;
    }

    private synchronized void end(@Nullable JobFailedException cause) {
        failure = cause;
        over = true;
        notifyAll();
    }
}
