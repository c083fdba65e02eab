package io.millrace.engine.internal.publish;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** One producer's way into one input of a job. Each offer says whether it was taken in time, and throws if the job takes no more. */
public interface InputChannel {
    boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs);

    /** The quick way in for a publisher's rows, which have no position. */
    default RowChannel rows() {
        return row -> offer(EntryKind.ROW, EntryKind.NO_POSITION, row, 0);
    }

    /** The same, for a publisher that has asked before. It may have changed. */
    default RowChannel rows(RowChannel known) {
        return known;
    }

    boolean offer(EntryBatch batch, long timeoutNs);

    /** Gives the next offer or check a {@link LatencyRecorder} stamp. It does not reach {@link #rows}. */
    void stamp(long stampNs);

    Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt);
}
