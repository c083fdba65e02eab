package io.millrace.engine.internal.job;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.Input;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.internal.FlatRow;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Says that an input has a row waiting for as long as an offer takes, so that a producer that is held up doesn't make it idle. */
record CountedIntake(AtomicInteger waitingRows, Intake intake) implements Intake {
    static Intake of(Input input, Intake intake) {
        return input.node().idleTimeoutNs() == 0 ? intake : new CountedIntake(input.waitingRows(), intake);
    }

    @Override
    public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
        waitingRows.incrementAndGet();
        try {
            return intake.offer(kind, value, row, timeoutNs);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public boolean offer(EntryBatch batch, long timeoutNs) {
        waitingRows.incrementAndGet();
        try {
            return intake.offer(batch, timeoutNs);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public Verdict check(FlatRow row, FlatRow answer) {
        waitingRows.incrementAndGet();
        try {
            return intake.check(row, answer);
        } finally {
            waitingRows.decrementAndGet();
        }
    }

    @Override
    public void stamp(long stampNs) {
        intake.stamp(stampNs);
    }
}
