package io.millrace.engine.internal.entry;

import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** Takes a live job's entries from its {@code Sequencer}: the runner itself or, with a journal, the recorder in front of the runner. */
public interface EntryTarget {
    /** Takes the next entry. It may wait for the next {@link #commit}, and the row is valid only during the call. */
    void accept(int kind, int channel, long value, @Nullable FlatRow row);

    /** Sets the {@code LatencyRecorder} stamp of the next entry. */
    void stamp(long stampNs);

    /** Processes the entries that wait. */
    default void commit() {}

    /** An {@link #accept} and a {@link #commit} in one. */
    default void process(int kind, int channel, long value, @Nullable FlatRow row) {
        accept(kind, channel, value, row);
        commit();
    }
}
