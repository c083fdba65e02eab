package io.millrace.engine.internal.entry;

import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Stands between a journaled job's entries and its {@code Sequencer}: none is processed before it is in the journal. */
public interface EntryLog {
    /** It may commit earlier entries first. */
    void add(int kind, int channel, long value, @Nullable FlatRow row);

    /** Gives the next entry a {@link LatencyRecorder} stamp. */
    void stamp(long stampNs);

    /** Journals the entries that wait, and has the sequencer process them. */
    void commit();
}
