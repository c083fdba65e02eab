package io.millrace.engine.internal.input;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link RowPath}. */
abstract class InputPath implements RowPath {
    /** The most rows that are taken at once, after which the stage checks for a halt again. */
    private static final int MAX_ROWS = 64;

    private final JobInput input;
    private final EntryContext entryContext;
    private final Counter sequenced;
    /** Counts the starts and ends of snapshots, which are no rows of their table. */
    private final Counter marks = new Counter();

    private final InputWatermark watermark;
    private final JumpGate gate;
    private final Operator head;

    /** @param timestamp the column of the event time, if that is a plain TIMESTAMP */
    record Shape(
            int index,
            int fixedWords,
            @Nullable Column timestamp,
            boolean isTimed,
            boolean hasChanges,
            boolean hasClock,
            boolean feedsClock,
            boolean isGated,
            boolean passesWatermarks)
            implements StepCompiler.Shape {}

    InputPath(JobInput input, EntryContext entryContext) {
        this.input = input;
        this.entryContext = entryContext;
        this.sequenced = input.counters().sequenced();
        this.watermark = input.watermark;
        this.gate = input.gate;
        this.head = input.head;
    }

    static RowPath of(JobInput input, EntryContext entryContext) {
        Shape shape = new Shape(
                input.index(),
                input.view.fixedWords(),
                input.time instanceof TimeReader field && field.kind() == FieldType.Kind.TIMESTAMP
                        ? field.column()
                        : null,
                input.time != null,
                input.changes != null,
                input.clock != null,
                input.clockBroadcast != null,
                input.gate.isInUse(),
                input.head.needsWatermarks());
        return input.node().compiler().newInstance(MethodHandles.lookup(), InputPath.class, shape, input, entryContext);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public int onRows(RingReader reader) {
        int rows = 0;
        do {
            entryContext.position(RingEntries.value(reader.buffer(), reader.offset()));
            onRow(reader.row(input.view, shape().fixedWords()));
        } while (++rows < MAX_ROWS && !entryContext.isEnding() && reader.nextAlike());
        return rows;
    }

    @PerStep
    @Override
    public void onRow(FlatRow row) {
        Shape shape = shape();
        if (shape.feedsClock()) {
            Objects.requireNonNull(input.clockBroadcast).beforeEntry(shape.index());
        }
        entryContext.beginRow(
                shape.index(),
                shape.hasChanges() && Objects.requireNonNull(input.changes).marksSnapshot(row) ? marks : sequenced);
        long timeNs = shape.hasClock() ? Objects.requireNonNull(input.clock).onArrival() : Operator.NO_TIME;
        Column timestamp = shape.timestamp();
        if (timestamp != null && row.has(timestamp)) {
            timeNs = row.slot(timestamp);
        } else if (shape.isTimed()) {
            try {
                timeNs = Objects.requireNonNull(input.time).read(row);
            } catch (BadRowException noTime) {
                input.reject(row, noTime);
                return;
            }
        }
        if (shape.isGated() && !gate.admits(shape.isTimed() ? timeNs : Operator.END_OF_TIME)) {
            onGatedRow(row, timeNs);
            return;
        }
        head.onRow(row, timeNs);
        if (!(shape.isTimed() ? watermark.count(timeNs) : shape.hasClock())) {
            return;
        }
        if (shape.isTimed() && watermark.isUsual(timeNs)) {
            long watermarkNs = watermark.onUsualRow(timeNs);
            if (shape.passesWatermarks()) {
                entryContext.beginFiring();
                head.onWatermark(watermarkNs, 0);
            }
        } else {
            moveTime(timeNs);
        }
    }

    /** The watermark judges such a row before any step sees it. */
    @PerStep(inlined = false)
    void onGatedRow(FlatRow row, long timeNs) {
        boolean rises = watermark.count(timeNs) && input.onOtherTime(timeNs);
        gate.onJudged(row, timeNs);
        if (rises) {
            fire();
        }
    }

    @PerStep
    void moveTime(long rowTimeNs) {
        if (shape().isTimed() ? input.onOtherTime(rowTimeNs) : watermark.advanceTo(rowTimeNs)) {
            // Rows can be held from before the pipeline changed.
            gate.releaseSettled();
            fire();
        }
    }

    @PerStep
    void fire() {
        entryContext.beginFiring();
        if (shape().passesWatermarks()) {
            head.onWatermark(watermark.watermarkNs(), 0);
        }
    }
}
