package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.internal.flow.EntryKind;
import io.millrace.engine.internal.flow.Failures;
import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Sequencer;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.metrics.Sampler;
import io.millrace.engine.internal.time.Pacer;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads some of a job's sources on one thread, merged by event time, so that a run over the same files repeats exactly. */
final class SourceFeeder {
    /** Enough rows that waking the stage for them costs each next to nothing. */
    private static final int BATCH_BYTES = 128 << 10;

    /** Completes once the feeder offers no more. */
    final CompletableFuture<Boolean> fed = new CompletableFuture<>();

    private final List<Feed> feeds;

    private final Lifecycle lifecycle;
    private final BooleanSupplier stopped;
    private final CompletableFuture<Boolean> tablesLoaded = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    SourceFeeder(List<Input> inputs, Driver driver, Lifecycle lifecycle, int maxRowBytes) {
        EntryBatch batch = driver instanceof StagedDriver && inputs.stream().allMatch(SourceFeeder::neverWaits)
                ? new EntryBatch()
                : null;
        this.feeds = inputs.stream()
                .map(input -> new Feed(input, driver.newIntake(input), batch, maxRowBytes, inputs.size() > 1))
                .toList();

        this.lifecycle = lifecycle;
        this.stopped = () -> !lifecycle.isRunning();
    }

    private static boolean neverWaits(Input input) {
        return input.pacer() == null && input.node().source() instanceof StoredSource source && source.isStored();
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
        List<Feed> open = new ArrayList<>();
        for (Feed feed : feeds) {
            if (feed.input.node().loadsFirst() == tables && feed.advance()) {
                open.add(feed);
            }
        }
        while (!open.isEmpty()) {
            Feed earliest = earliest(open);
            earliest.offerRow(stopped);
            if (!earliest.advance()) {
                open.remove(earliest);
            }
        }
    }

    boolean isClosed() {
        return closed.get();
    }

    /** Closes each source once. Any thread may call it. */
    void closeSources() {
        if (!closed.getAndSet(true)) {
            for (Feed feed : feeds) {
                closeQuietly(feed.input.node());
                if (feed.source instanceof FlowSource<?> flow) {
                    feed.input.counters().shed().add(flow.unread());
                }
            }
        }
    }

    static void open(InputNode node) {
        Source source = node.source();
        try {
            if (source != null) {
                source.open();
            }
        } catch (IOException | RuntimeException e) {
            throw Failures.of(node.name(), 0, null, e);
        }
    }

    /** For a source that has given all that it will, so that a failure to close changes no result. */
    static void closeQuietly(InputNode node) {
        Source source = node.source();
        try {
            if (source != null) {
                source.close();
            }
        } catch (IOException | RuntimeException e) {
            RunningJob.LOG.log(System.Logger.Level.WARNING, () -> "can't close the source of '" + node.name() + "'", e);
        }
    }

    /** Ties go to the input that was added first. */
    private static Feed earliest(List<Feed> open) {
        Feed earliest = open.get(0);
        for (int i = 1; i < open.size(); i++) {
            if (open.get(i).timeNs < earliest.timeNs) {
                earliest = open.get(i);
            }
        }
        return earliest;
    }

    private static final class Feed {
        private final Input input;
        private final Intake intake;
        private final Source source;
        private final FlatRow row;
        private final @Nullable TimeReader time;
        private final Sampler sampler = new Sampler();

        /** The rows of all feeds that have yet to be offered, in order. Null where a row could be left waiting in it. */
        private final @Nullable EntryBatch batch;

        private long timeNs;

        Feed(Input input, Intake intake, @Nullable EntryBatch batch, int maxRowBytes, boolean merged) {
            TimeSpec spec = input.node().time();
            input.waitingRows().set(1);
            this.input = input;
            this.intake = intake;
            this.batch = batch;
            this.source = Objects.requireNonNull(input.node().source());
            this.row = FlatRow.allocate(input.node().schema(), maxRowBytes);
            this.time = merged && spec != null ? TimeReader.of(input.node().schema(), spec) : null;
        }

        /** Reads the next good row, passing bad records on as it meets them. It returns false once the source has no more. */
        boolean advance() {
            while (true) {
                boolean hasRow;
                try {
                    hasRow = read();
                } catch (BadRowException unreadable) {
                    offer(EntryKind.UNREADABLE, source.position(), Sequencer.unreadableRow(unreadable));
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

        /** The input is silent only while its source has nothing to give. At other times a row waits here, or may. */
        private boolean read() throws IOException {
            if (batch != null) {
                return source.next(row.clear());
            }
            input.waitingRows().lazySet(0);
            try {
                return source.next(row.clear());
            } finally {
                input.waitingRows().lazySet(1);
            }
        }

        void offerRow(BooleanSupplier stopped) {
            if (batch != null) {
                batch.add(EntryKind.ROW, input.index(), source.position(), row);
                if (batch.lengthBytes() >= BATCH_BYTES) {
                    offerBatch();
                }
                return;
            }
            Pacer pacer = input.pacer();
            if (pacer != null) {
                pacer.await(1, stopped);
            }
            sample();
            try {
                offer(EntryKind.ROW, source.position(), row);
            } catch (IllegalStateException closed) {
                if (source instanceof FlowSource) {
                    input.counters().shed().increment();
                }
                throw closed;
            }
        }

        void offer(int kind, long value, @Nullable FlatRow entryRow) {
            offerBatch();
            intake.offer(kind, value, entryRow, RingWriter.FOREVER_NS);
        }

        private void offerBatch() {
            if (batch != null && batch.lengthBytes() > 0) {
                sample();
                intake.offer(batch, RingWriter.FOREVER_NS);
                batch.clear();
            }
        }

        private void sample() {
            if (sampler.isDue()) {
                intake.stamp(sampler.stampNs());
            }
        }

        /** A row with no time goes first, and the sequencer finds it bad. */
        private long mergeTimeNs() {
            try {
                return time == null ? Operator.NO_TIME : time.read(row);
            } catch (BadRowException noTime) {
                return Operator.NO_TIME;
            }
        }
    }
}
