package io.millrace.engine.internal.source;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.context.JobContext;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.RetryBackoff;
import io.millrace.engine.internal.mask.SourceRows;
import io.millrace.engine.internal.metrics.LatencySampler;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TableSteps;
import io.millrace.engine.internal.publish.InputChannel;
import io.millrace.engine.internal.time.RateLimiter;
import io.millrace.engine.internal.time.RowTime;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.BadRowException;
import io.millrace.row.diagnostic.Wording;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads one source's records, and offers them to the job. Its {@link SourceMerger}'s thread owns it. */
final class SourceReader {
    /** Enough rows that waking the stage for them costs each next to nothing. */
    private static final int BATCH_BYTES = 128 << 10;

    final JobInput input;
    final Source source;

    /** The event time of the row that is to be offered next, where feeds are merged. */
    long timeNs;

    private final InputChannel channel;
    private final int port;
    private final SourceRows rows;
    private final @Nullable RowTime time;
    private final LatencySampler sampler = new LatencySampler();
    private final RetryBackoff backoff;
    private final Wording wording;
    private final BooleanSupplier stopped;
    private final @Nullable PartitionTracker partitions;

    /** The rows of all feeds that have yet to be offered, in order. Null where a row could be left waiting in it. */
    private final @Nullable EntryBatch batch;

    private final Plan plan;
    private boolean begun;

    /** Whether the source has given a record since it last began from its first. */
    private boolean hasGiven;

    /** Null but while its records are given out. */
    private @Nullable DisorderSample readAhead;

    SourceReader(
            JobInput input,
            int port,
            InputChannel channel,
            @Nullable EntryBatch batch,
            JobContext jobContext,
            boolean merged,
            Runnable onLoaded) {
        TimeSpec spec = input.node().time();
        this.input = input;
        this.plan = jobContext.plan();
        this.wording = jobContext.plan().settings().wording();
        this.channel = channel;
        this.port = port;
        this.batch = batch;
        this.source = Objects.requireNonNull(input.node().source());
        this.rows = new SourceRows(input.node(), jobContext.plan().settings().maxRowBytes());
        this.time = merged && spec != null ? RowTime.of(input.node().schema(), spec) : null;
        this.backoff = jobContext.newBackoff(input.node());
        if (source instanceof PartitionedSource partitioned) {
            TableSteps.lastRowFields(plan, input.node()).ifPresent(partitioned::onlyLastCountsBy);
        }
        this.stopped = () -> !jobContext.lifecycle().isRunning();
        this.partitions = source instanceof PartitionedSource partitioned
                ? new PartitionTracker(
                        partitioned,
                        input,
                        backoff,
                        jobContext.plan().settings().retryFor(),
                        new Entries(),
                        onLoaded,
                        jobContext.journal().nameFor(input.name()))
                : null;
    }

    /** Reads the next good row, passing bad records on as it meets them. It returns false once the source has no more. */
    boolean advance() {
        while (true) {
            boolean hasRow;
            try {
                hasRow = readWithRetries();
            } catch (BadRowException unreadable) {
                backoff.succeeded();
                offer(EntryKind.UNREADABLE, position(), JobFailures.unreadableRow(unreadable, wording));
                continue;
            } catch (Throwable cause) {
                input.sourceFailed(cause);
                offer(EntryKind.SOURCE_FAILED, 0, null);
                return false;
            }
            if (hasRow) {
                timeNs = mergeTimeNs();
            } else if (!(source instanceof FlowSource<?> flow && flow.wasCutOff())) {
                offer(EntryKind.WATERMARK, Operator.END_OF_TIME, null);
            }
            return hasRow;
        }
    }

    void offerRow() {
        if (batch != null) {
            batch.add(EntryKind.ROW, port, position(), row());
            if (batch.lengthBytes() >= BATCH_BYTES
                    || (source instanceof PartitionedSource partitioned && !partitioned.hasRecordAtHand())) {
                offerBatch();
            }
            return;
        }
        RateLimiter rateLimiter = input.rateLimiter();
        if (rateLimiter != null) {
            rateLimiter.await(1, stopped);
        }
        sample();
        try {
            offer(EntryKind.ROW, position(), row());
        } catch (IllegalStateException closed) {
            if (source instanceof FlowSource) {
                input.counters().shed().increment();
            }
            throw closed;
        }
    }

    private boolean readWithRetries() throws IOException {
        while (true) {
            try {
                boolean hasRow = read();
                backoff.succeeded();
                return hasRow;
            } catch (UnavailableException unavailable) {
                offerBatch();
                if (partitions != null) {
                    partitions.onOutage();
                }
                if (hasGiven && source.startsOver()) {
                    startOver(unavailable);
                }
                backoff.backOff(unavailable, backoff.nowNs(), stopped);
            }
        }
    }

    private void startOver(UnavailableException outage) throws IOException {
        Optional<String> obstacle = TableSteps.againstStartingOver(plan, input.node());
        if (obstacle.isPresent()) {
            throw new IOException(
                    outage.getMessage() + "; " + obstacle.get()
                            + ": run the job anew, with new outputs and any journal in a new folder",
                    outage.getCause());
        }
        offer(EntryKind.TABLE_RELOAD, 0, null);
        hasGiven = false;
    }

    /** The input is silent only while its source has nothing to give. At other times a row waits here, or may. Partitions report their own silence. */
    private boolean read() throws IOException {
        if (!begun) {
            begin();
            begun = true;
        }
        if (readAhead != null && !readAhead.isEmpty()) {
            return readAhead.next();
        }
        readAhead = null;
        if (batch != null || partitions != null || backoff.isRetrying()) {
            return rows.next(source);
        }
        input.waitingRows().lazySet(0);
        try {
            return rows.next(source);
        } finally {
            input.waitingRows().lazySet(1);
        }
    }

    /** Notes the position of the record just read, which is about to be offered. */
    private void begin() throws IOException {
        if (partitions != null) {
            partitions.begin();
        } else if (input.samplesDisorder()) {
            readAhead = new DisorderSample(
                    source,
                    input.node().schema(),
                    Objects.requireNonNull(input.node().time()),
                    rows);
            offer(EntryKind.DISORDER, readAhead.worstDisorderNs(), null);
        }
    }

    private FlatRow row() {
        return readAhead == null ? rows.row() : readAhead.row();
    }

    private long position() {
        hasGiven = true;
        long position = readAhead == null ? source.position() : readAhead.position();
        if (partitions != null) {
            partitions.onRecord(position);
        }
        return position;
    }

    private void offer(int kind, long value, @Nullable FlatRow entryRow) {
        offerBatch();
        channel.offer(kind, value, entryRow, RingWriter.FOREVER_NS);
    }

    private void offerBatch() {
        if (batch != null && batch.lengthBytes() > 0) {
            sample();
            channel.offer(batch, RingWriter.FOREVER_NS);
            batch.clear();
        }
    }

    private void sample() {
        if (sampler.isDue()) {
            channel.stamp(sampler.stampNs());
        }
    }

    /** A row with no time goes first, and the sequencer finds it bad. */
    private long mergeTimeNs() {
        try {
            return time == null ? Operator.NO_TIME : time.read(row());
        } catch (BadRowException noTime) {
            return Operator.NO_TIME;
        }
    }

    private final class Entries implements PartitionTracker.Entries {
        @Override
        public void offer(int kind, long value, @Nullable FlatRow entryRow) {
            SourceReader.this.offer(kind, value, entryRow);
        }

        @Override
        public void flush() {
            offerBatch();
        }
    }
}
