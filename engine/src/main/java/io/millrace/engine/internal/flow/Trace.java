package io.millrace.engine.internal.flow;

import io.millrace.engine.Source;
import io.millrace.engine.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which entry a stage is working on, and what has come of it so far. It names failures and counts each row once. */
public final class Trace {
    private final List<Input> inputs;
    private final Runnable onEnding;
    private final Counter badResults = new Counter();
    private final Counter lateResults = new Counter();

    // A good row costs two stores here. The rest is written only when something else happens, and says for which entry.
    private long sequence;
    private int inputIndex;
    private long position;
    private long firingSequence;
    private long markedSequence;
    private boolean ending;
    private Verdict mark = Verdict.FILTERED;

    Trace(List<Input> inputs, Runnable onEnding) {
        this.inputs = inputs;
        this.onEnding = onEnding;
    }

    /** Whether an operator has ended the inputs, so that no further entry counts. */
    public boolean isEnding() {
        return ending;
    }

    void endInputs() {
        ending = true;
        onEnding.run();
    }

    public long sequence() {
        return sequence;
    }

    public long lateResults() {
        return lateResults.get();
    }

    public long badResults() {
        return badResults.get();
    }

    /** BAD or LATE if the last row was, and else FILTERED. */
    public Verdict verdict() {
        return markedSequence == sequence ? mark : Verdict.FILTERED;
    }

    /** Sets where the next row stood in its source. */
    void position(long rowPosition) {
        position = rowPosition;
    }

    void beginRow(int index, InputCounters counters) {
        sequence++;
        inputIndex = index;
        counters.sequenced().increment();
    }

    /** What follows, until the next entry, is the watermark's doing and not a row's. */
    void beginFiring() {
        firingSequence = sequence;
    }

    void beginSignal(Input input) {
        sequence++;
        attributeTo(input);
        beginFiring();
    }

    void attributeTo(Input input) {
        inputIndex = input.index();
    }

    void markBad() {
        if (firingSequence == sequence) {
            badResults.increment();
        } else {
            mark(Verdict.BAD, input().counters().bad());
        }
    }

    void markLate() {
        if (firingSequence == sequence) {
            lateResults.increment();
        } else {
            mark(Verdict.LATE, input().counters().late());
        }
    }

    Input input() {
        return inputs.get(inputIndex);
    }

    /** Where the row at hand came from, if it is a source's. */
    @Nullable
    String place() {
        Source source = input().node().source();
        return source == null || firingSequence == sequence ? null : source.describe(position);
    }

    private void mark(Verdict verdict, Counter counter) {
        if (markedSequence != sequence) {
            markedSequence = sequence;
            mark = verdict;
            counter.increment();
        }
    }
}
