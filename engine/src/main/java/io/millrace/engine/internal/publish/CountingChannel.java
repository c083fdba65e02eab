package io.millrace.engine.internal.publish;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Says that an input has a row waiting for as long as an offer takes, so that a producer that is held up doesn't make it idle. */
public record CountingChannel(AtomicInteger waitingRows, InputChannel channel) implements InputChannel {
    public static InputChannel of(JobInput input, InputChannel channel) {
        return input.node().idleTimeoutNs() == 0 ? channel : new CountingChannel(input.waitingRows(), channel);
    }

    @Override
    public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
        waitingRows.incrementAndGet();
        try {
            return channel.offer(kind, value, row, timeoutNs);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public boolean offer(EntryBatch batch, long timeoutNs) {
        waitingRows.incrementAndGet();
        try {
            return channel.offer(batch, timeoutNs);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt) {
        waitingRows.incrementAndGet();
        try {
            return channel.check(row, requestId, answer, receipt);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public void stamp(long stampNs) {
        channel.stamp(stampNs);
    }
}
