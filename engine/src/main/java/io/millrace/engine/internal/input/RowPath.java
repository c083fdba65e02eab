package io.millrace.engine.internal.input;

import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.internal.FlatRow;

/** Takes one input's rows through the sequence and the operators. It belongs to the {@code Sequencer}'s thread. */
public interface RowPath {
    void onRow(FlatRow row);

    /** Takes the reader's entry, which is a row of this input, and some of those that follow it. It returns their number. */
    int onRows(RingReader reader);
}
