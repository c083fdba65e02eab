package io.millrace.engine.internal.job;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.Input;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import org.jspecify.annotations.Nullable;

/** One producer's way into a job. Each offer says whether it was taken in time, and throws if the job takes no more. */
interface Intake {
    boolean offer(int kind, Input input, long value, @Nullable FlatRow row, long timeoutNs);

    boolean offer(EntryBatch batch, long timeoutNs);

    Verdict check(Input input, FlatRow row, FlatRow answer);
}
