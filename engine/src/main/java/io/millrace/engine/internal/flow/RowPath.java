package io.millrace.engine.internal.flow;

import io.millrace.row.internal.FlatRow;

/** Takes one input's rows through the sequence and the operators. It belongs to the {@link Sequencer}'s thread. */
public interface RowPath {
    void onRow(FlatRow row);
}
