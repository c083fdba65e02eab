package io.millrace.engine.internal.flow;

import io.millrace.engine.Source;
import io.millrace.engine.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which entry a stage is working on, and what has come of it so far. It names failures and counts each row once. */
public final class Trace {
    /** The position of an entry that is no source's record. */
    public static final long NO_POSITION = Long.MIN_VALUE;

    private static final int PROCESSED = 0;
    private static final int BAD = 1;
    private static final int LATE = 2;
    private static final int NOT_A_ROW = 3;

    private final List<Input> inputs;
    private final Counter badResults = new Counter();

    // Numbers only: storing a reference for each row would cost a collector barrier.
    private long sequence;
    private int inputIndex;
    private long position = NO_POSITION;
    private int outcome = NOT_A_ROW;

    Trace(List<Input> inputs) {
        this.inputs = inputs;
    }

    public long sequence() {
        return sequence;
    }

    public long badResults() {
        return badResults.get();
    }

    void beginRow(Input input, long rowPosition) {
        sequence++;
        inputIndex = input.index();
        position = rowPosition;
        outcome = PROCESSED;
        input.counters().sequenced().increment();
    }

    /** What follows, until the next entry, is the watermark's doing and not the row's. */
    Verdict endRow(Input input) {
        int ended = outcome;
        outcome = NOT_A_ROW;
        if (ended == PROCESSED) {
            input.counters().processed().increment();
            return Verdict.FILTERED;
        }
        return ended == BAD ? Verdict.BAD : Verdict.LATE;
    }

    void beginSignal(Input input) {
        sequence++;
        inputIndex = input.index();
        position = NO_POSITION;
    }

    void markBad() {
        if (outcome == NOT_A_ROW) {
            badResults.increment();
        } else if (outcome == PROCESSED) {
            outcome = BAD;
            input().counters().bad().increment();
        }
    }

    void markLate() {
        if (outcome == PROCESSED) {
            outcome = LATE;
            input().counters().late().increment();
        }
    }

    Input input() {
        return inputs.get(inputIndex);
    }

    /** Where the row at hand came from, if it is a source's. */
    @Nullable
    String place() {
        Source source = input().node().source();
        return source == null || position == NO_POSITION || outcome == NOT_A_ROW ? null : source.describe(position);
    }
}
