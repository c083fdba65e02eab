package io.millrace.engine.internal.context;

import io.millrace.engine.Source;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.metrics.InputCounters;
import io.millrace.engine.internal.metrics.JobCounters;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.operators.internal.Counter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which entry a stage is working on, and what has come of it so far. It names failures and counts each row once. */
public final class EntryContext {
    /** The timing of a row that may wait for the watermark, and of everything that no row caused. */
    public static final int MAY_WAIT = 0;

    /** The timing of a row whose input has no bound on disorder. */
    public static final int PROMPT = 1;

    /** The timing of a row that is dated well ahead of its feed. */
    public static final int EARLY = 2;

    /** The timing of any other row whose caller waits for its result. */
    public static final int AWAITED = 3;

    /** The timing of a row that has waited, and comes in one firing with all the others of its time. */
    public static final int TIED = 4;

    private final List<InputNode> inputs;
    private final JobCounters counters;
    private final boolean isStandIn;
    private @Nullable Downstream downstream;

    // A good row costs two stores here. The rest is written only when something else happens, and says for which entry.
    private long sequence;
    private int inputIndex;
    private long position;
    private long stampNs;
    private int revision;
    private long firingSequence;
    private long markedSequence;
    private long heldSequence;
    private int timing;
    private boolean ending;
    private boolean heedsLimits = true;
    private boolean repeatsRecordedRun;
    private Verdict mark = Verdict.FILTERED;

    public EntryContext(JobContext jobContext) {
        this.inputs = jobContext.plan().inputs();
        this.counters = jobContext.counters();
        this.isStandIn = jobContext.purpose() == JobContext.Purpose.WARM_UP;
    }

    /** Whether an operator has ended the inputs, so that no further entry counts. */
    public boolean isEnding() {
        return ending;
    }

    public long sequence() {
        return sequence;
    }

    /** The sequence of the entry that brought the current row. It is an earlier one if a {@code JumpGate} held the row. */
    public long rowSequence() {
        return heldSequence == 0 ? sequence : heldSequence;
    }

    /** Sets {@link #rowSequence}, until the next {@link #resume}. */
    public void cameWith(long earlierSequence) {
        heldSequence = earlierSequence;
    }

    /** The current row's timing, which is kept up to date only where a {@code JumpGate} is in use. */
    public int timing() {
        return timing;
    }

    public void timing(int rowTiming) {
        timing = rowTiming;
    }

    public int inputIndex() {
        return inputIndex;
    }

    /** Whether a watermark or the clock causes what happens now, and not a row. */
    public boolean isFiring() {
        return firingSequence == sequence;
    }

    /** BAD or LATE if the last row was, and else FILTERED. */
    public Verdict verdict() {
        return markedSequence == sequence ? mark : Verdict.FILTERED;
    }

    public long position() {
        return position;
    }

    /** Sets where the next row stood in its source. */
    public void position(long rowPosition) {
        position = rowPosition;
    }

    public long stampNs() {
        return stampNs;
    }

    /** Sets the {@link LatencyRecorder} stamp of what follows. */
    public void stamp(long newStampNs) {
        stampNs = newStampNs;
    }

    /** How often the window of the result at hand has fired before. */
    public int revision() {
        return revision;
    }

    public void revision(int firings) {
        revision = firings;
    }

    /** Makes this the sequence of the last entry. */
    public void standAt(long entrySequence) {
        sequence = entrySequence;
    }

    /** Takes up an entry that is not a row's arrival, or that an earlier stage has numbered. */
    public void resume(long entrySequence, int index, boolean firing) {
        sequence = entrySequence;
        inputIndex = index;
        firingSequence = firing ? entrySequence : 0;
        heldSequence = 0;
        timing = MAY_WAIT;
    }

    /** Notes that the row or result at hand was BAD or LATE. */
    public void mark(Verdict verdict) {
        if (downstream != null) {
            downstream.mark(verdict);
        } else if (isFiring()) {
            (verdict == Verdict.BAD ? counters.badResults() : counters.lateResults()).increment();
        } else if (markedSequence != rowSequence()) {
            markedSequence = rowSequence();
            mark = verdict;
            InputCounters input = counters.input(inputIndex);
            (verdict == Verdict.BAD ? input.bad() : input.late()).increment();
        }
    }

    /** What follows, until the next entry, is caused by the watermark and not by a row. */
    public void beginFiring() {
        firingSequence = sequence;
        timing = MAY_WAIT;
    }

    /** Sets {@link #isFiring}, for timers that fire in the middle of a row. */
    public void firing(boolean fires) {
        firingSequence = fires ? sequence : 0;
    }

    public void passMarksTo(@Nullable Downstream laterStages) {
        downstream = laterStages;
    }

    public void endInputs() {
        ending = heedsLimits;
    }

    /** For a playback that needs every entry, and whose limits' counts are thrown away. */
    public void ignoreLimits() {
        heedsLimits = false;
    }

    /** For a playback that shows what a job did, right or wrong, and so goes on wherever an earlier release would have. */
    public void repeatRecordedRun() {
        repeatsRecordedRun = true;
    }

    public boolean repeatsRecordedRun() {
        return repeatsRecordedRun;
    }

    public void beginRow(int index, Counter sequenced) {
        sequence++;
        inputIndex = index;
        sequenced.increment();
    }

    public void beginSignal(int index) {
        resume(sequence + 1, index, true);
    }

    public void attributeTo(int index) {
        inputIndex = index;
    }

    public String inputName() {
        return counters.input(inputIndex).name();
    }

    /** Whether the row at hand is of a file that nobody said could be out of order. */
    public boolean mustNotBeLate() {
        return !isFiring() && isOfFile();
    }

    /** The same for the entry at hand, and all that it fires. */
    public boolean isOfFile() {
        return counters.input(inputIndex).watermark().bound().isOfFile();
    }

    /** Whether the entry at hand is of an input that has no source. */
    public boolean isPublished() {
        return inputs.get(inputIndex).source() == null;
    }

    /** Where the row at hand came from, if it is a source's. */
    public @Nullable String place() {
        Source source = isStandIn ? null : inputs.get(inputIndex).source();
        return source == null || isFiring() || position == EntryKind.NO_POSITION ? null : source.describe(position);
    }
}
