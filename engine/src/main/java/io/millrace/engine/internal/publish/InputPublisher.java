package io.millrace.engine.internal.publish;

import io.millrace.engine.Publisher;
import io.millrace.engine.RowBatch;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.metrics.LatencySampler;
import io.millrace.engine.internal.plan.JobSettings;
import io.millrace.engine.internal.plan.RingSettings;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.ringbuffer.BackPressure;
import io.millrace.ringbuffer.RingFullException;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.RowWriter;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Publisher}: a row to fill, and the back-pressure policy around an {@link InputChannel}. */
public abstract class InputPublisher implements Publisher {
    /** An inline job reads the row in place, so a callback must not get at it. */
    private static final int PUBLISHING = -1;

    private final JobInput input;
    private final InputChannel channel;
    private final int port;
    private final int maxRowBytes;
    private final long timeoutNs;
    private final boolean sheds;
    private final FlatRow row;
    private final CheckReceipt receipt = new CheckReceipt();
    private final StringBuilder digits = new StringBuilder();
    private final LatencySampler sampler = new LatencySampler();
    private final OutOfLine.Step publishSlowly = (unusedRow, unusedNs) -> publishAt(EntryKind.NO_POSITION);

    private RowChannel rows;

    /** How many rows may pass before one is a latency sample, or {@link #PUBLISHING}. One field for both keeps the quick path short. */
    private int plainRows;

    record Shape(int fixedWords) implements StepCompiler.Shape {}

    InputPublisher(JobInput input, InputChannel channel, JobSettings settings, int port) {
        RingSettings rings = settings.rings();
        BackPressure pressure = rings == null ? BackPressure.block() : rings.backPressure();
        this.input = input;
        this.port = port;
        this.channel = channel;
        this.rows = channel.rows();
        this.maxRowBytes = settings.maxRowBytes();
        this.sheds = pressure instanceof BackPressure.Shed;
        this.timeoutNs = pressure instanceof BackPressure.BlockFor limited
                ? TimeUnit.NANOSECONDS.convert(limited.timeout())
                : sheds ? 0 : RingWriter.FOREVER_NS;
        this.row = FlatRow.allocate(input.node().declared(), maxRowBytes);
    }

    public static Publisher of(JobInput input, InputChannel channel, JobSettings settings, int port) {
        return input.node()
                .compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        InputPublisher.class,
                        new Shape(Column.fixedBytes(input.node().declared()) / Long.BYTES),
                        input,
                        channel,
                        settings,
                        port);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public RowWriter row() {
        refuseCallback();
        row.reset(shape().fixedWords());
        return row;
    }

    @PerStep
    @Override
    public void publish() {
        if (!offerQuickly()) {
            OutOfLine.call(publishSlowly, row, 0);
        }
    }

    @PerStep
    @Override
    public boolean tryPublish() {
        return offerQuickly() || offerRow(EntryKind.NO_POSITION, 0);
    }

    @Override
    public void publish(long position) {
        checkPosition(position);
        publishAt(position);
    }

    @Override
    public boolean tryPublish(long position) {
        checkPosition(position);
        return offerRow(position, 0);
    }

    @Override
    public OptionalLong lastPosition() {
        return input.latest().lastPosition();
    }

    @Override
    public RowBatch newBatch(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("a batch's capacity is " + capacity + ": give at least 1");
        }
        return new Batch(capacity);
    }

    @Override
    public void publish(RowBatch batch) {
        Batch own = own(batch);
        if (!offerBatch(own, timeoutNs)) {
            onFullRing(own.size);
            own.clear();
        }
    }

    @Override
    public boolean tryPublish(RowBatch batch) {
        return offerBatch(own(batch), 0);
    }

    @Override
    public void advanceWatermark(long epochNs) {
        if (!channel.offer(EntryKind.WATERMARK, epochNs, null, sheds ? RingWriter.FOREVER_NS : timeoutNs)) {
            throw timedOut();
        }
    }

    @Override
    public Verdict check(RowWriter answer) {
        return checkAs(null, answer);
    }

    @Override
    public Verdict check(RowWriter answer, CharSequence requestId) {
        receipt.clear();
        return checkAs(Objects.requireNonNull(requestId, "requestId"), answer);
    }

    @Override
    public Verdict check(RowWriter answer, long requestId) {
        digits.setLength(0);
        return checkAs(digits.append(requestId), answer);
    }

    @Override
    public boolean wasRepeat() {
        return receipt.isRepeat();
    }

    private Verdict checkAs(@Nullable CharSequence requestId, RowWriter answer) {
        receipt.clear();
        if (answer == row) {
            throw new IllegalArgumentException(
                    "the answer row is the row being checked: make another with the replying stream's schema().newRow()");
        }
        int left = begin();
        try {
            return channel.check(row, requestId, FlatRow.of(answer), receipt);
        } finally {
            plainRows = left;
        }
    }

    @Override
    public long checkedSequence() {
        return receipt.sequence();
    }

    private void publishAt(long position) {
        if (!offerRow(position, timeoutNs)) {
            onFullRing(1);
        }
    }

    @PerStep
    boolean offerQuickly() {
        int left = plainRows;
        if (left <= 0) {
            return false;
        }
        plainRows = PUBLISHING;
        try {
            return rows.tryOffer(row);
        } finally {
            plainRows = left - 1;
        }
    }

    private boolean offerRow(long position, long waitNs) {
        int left = begin();
        try {
            return channel.offer(EntryKind.ROW, position, row, waitNs);
        } finally {
            plainRows = left;
        }
    }

    private static void checkPosition(long position) {
        if (position == EntryKind.NO_POSITION) {
            throw new IllegalArgumentException(
                    "a row's position is Long.MIN_VALUE, which stands for none: give any other");
        }
    }

    /** Begins an offer, and stamps it if a sample is due. It returns what {@link #plainRows} is to be afterwards. */
    private int begin() {
        refuseCallback();
        int left = plainRows - 1;
        if (left < 0) {
            rows = channel.rows(rows);
            channel.stamp(sampler.stampNs());
            left = sampler.stride() - 1;
        }
        plainRows = PUBLISHING;
        return left;
    }

    private boolean offerBatch(Batch batch, long waitNs) {
        refuseCallback();
        batch.seal();
        if (batch.size == 0) {
            return true;
        }
        int left = begin();
        try {
            boolean taken = channel.offer(batch.entries, waitNs);
            if (taken) {
                batch.discard();
            }
            return taken;
        } finally {
            plainRows = left;
        }
    }

    private void refuseCallback() {
        if (plainRows < 0) {
            throw new IllegalStateException(
                    "a publisher of '" + input.name()
                            + "' was used in the middle of its own publish: don't publish from a callback, and give each thread its own publisher");
        }
    }

    private void onFullRing(int rowCount) {
        if (!sheds) {
            throw timedOut();
        }
        input.counters().shed().add(rowCount);
    }

    private RingFullException timedOut() {
        return new RingFullException(
                "the ring of '" + input.name() + "' stayed full for " + Durations.spell(Duration.ofNanos(timeoutNs))
                        + ", and nothing was published: try again, or speed up the sinks");
    }

    private Batch own(RowBatch batch) {
        if (batch instanceof Batch own && own.publisher() == this) {
            return own;
        }
        throw new IllegalArgumentException(
                "this batch comes from another publisher: take one from newBatch() of this publisher of '"
                        + input.name() + "'");
    }

    private final class Batch implements RowBatch {
        private final int capacity;
        private final EntryBatch entries = new EntryBatch();
        private final FlatRow last = FlatRow.allocate(row.schema(), maxRowBytes);
        private boolean lastIsOpen;
        private long lastPosition;
        private int size;

        Batch(int capacity) {
            this.capacity = capacity;
        }

        @Override
        public RowWriter add() {
            refuseCallback();
            if (isFull()) {
                throw new IllegalStateException(
                        "the batch already holds its " + capacity + " rows: publish it when isFull()");
            }
            seal();
            lastIsOpen = true;
            lastPosition = EntryKind.NO_POSITION;
            size++;
            return last.clear();
        }

        @Override
        public RowWriter add(long position) {
            checkPosition(position);
            RowWriter added = add();
            lastPosition = position;
            return added;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public boolean isFull() {
            return size == capacity;
        }

        InputPublisher publisher() {
            return InputPublisher.this;
        }

        void seal() {
            if (lastIsOpen) {
                entries.add(EntryKind.ROW, port, lastPosition, last);
                lastIsOpen = false;
            }
        }

        @Override
        public void removeLast() {
            if (!lastIsOpen) {
                throw new IllegalStateException(
                        "the batch has no row to take back: call removeLast() once, straight after add()");
            }
            lastIsOpen = false;
            size--;
        }

        @Override
        public void clear() {
            refuseCallback();
            discard();
        }

        void discard() {
            entries.clear();
            lastIsOpen = false;
            size = 0;
        }
    }
}
