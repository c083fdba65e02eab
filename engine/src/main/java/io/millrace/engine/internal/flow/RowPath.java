package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Takes one input's rows through the sequence and the operators. It belongs to the {@link Sequencer}'s thread. */
public interface RowPath {
    void onRow(FlatRow row);

    /** Takes the reader's entry, which is a row of this input, and some of those that follow it in its batch. It returns their number. */
    int onRows(RingReader reader);

    /**
     * What is the same in every job.
     *
     * @param timestamp the column of the event time, if that is a plain TIMESTAMP
     */
    record Shape(
            int index,
            int fixedWords,
            @Nullable Column timestamp,
            boolean isTimed,
            boolean hasClock,
            boolean feedsClock) {}

    /** One job's objects. */
    record Live(
            Trace trace,
            Counter sequenced,
            InputWatermark watermark,
            Operator head,
            OutOfLine.Step moveTime,
            FlatRow view,
            Input input) {}
}
