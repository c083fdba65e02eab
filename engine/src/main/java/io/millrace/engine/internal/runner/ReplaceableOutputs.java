package io.millrace.engine.internal.runner;

import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.context.StageOutputs;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.List;

/**
 * Outputs that can be replaced between two entries, so that a {@link StageRunner} can catch up in silence and then go on for real. They
 * discard all rows at first. Each row costs one more call, so a job that needs no replacing does without. The runner's thread owns it.
 */
public final class ReplaceableOutputs implements StageOutputs {
    private final List<Slot> slots = new ArrayList<>();
    private StageOutputs current = DISCARD;

    private static final class Slot implements RowTarget {
        private final SinkNode sink;
        private RowTarget target;

        Slot(SinkNode sink, RowTarget target) {
            this.sink = sink;
            this.target = target;
        }

        @Override
        public void accept(FlatRow row, long timeNs, long sequence, int revision, long stampNs) {
            target.accept(row, timeNs, sequence, revision, stampNs);
        }
    }

    /** Flushes the outputs so far, and sends all that follows to these. */
    public void replaceWith(StageOutputs next) {
        current.flush();
        current = next;
        slots.forEach(slot -> slot.target = next.targetOf(slot.sink));
    }

    @Override
    public RowTarget targetOf(SinkNode sink) {
        Slot slot = new Slot(sink, current.targetOf(sink));
        slots.add(slot);
        return slot;
    }

    @Override
    public void flush() {
        current.flush();
    }

    @Override
    public void onEnding() {
        current.onEnding();
    }

    @Override
    public void checkpoint() {
        current.checkpoint();
    }
}
