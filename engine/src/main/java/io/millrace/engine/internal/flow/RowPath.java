package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Takes one input's rows through the sequence and the operators. It belongs to the {@link Sequencer}'s thread. */
public interface RowPath {
    void onRow(FlatRow row);

    /**
     * What is the same in every job.
     *
     * @param timestamp the column of the event time, if that is a plain TIMESTAMP
     */
    record Shape(int index, @Nullable Column timestamp, boolean isTimed, boolean hasClock, boolean feedsClock) {}

    /** One job's objects. */
    record Live(
            Trace trace,
            Counter sequenced,
            InputWatermark watermark,
            Operator head,
            OutOfLine.Step moveTime,
            Input input) {}
}
