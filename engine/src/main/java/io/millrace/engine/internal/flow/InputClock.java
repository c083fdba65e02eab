package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;

/** How the job's clock moves one input's watermark: as its processing time, or once it has been silent for its idle timeout. */
final class InputClock {
    private final JobClock clock;
    private final InputWatermark watermark;
    private final Operator head;

    /** 0 for processing time. */
    private final long idleTimeoutNs;

    private long heardNs;
    private boolean idle;

    InputClock(JobClock clock, long idleTimeoutNs, InputWatermark watermark, Operator head) {
        this.clock = clock;
        this.idleTimeoutNs = idleTimeoutNs;
        this.watermark = watermark;
        this.head = head;
    }

    /** Notes that an entry of this input arrives now, and returns that time. */
    long onArrival() {
        heard(clock.readNs());
        if (idle) {
            idle = false;
            head.onWatermark(watermark.watermarkNs(), 0);
        }
        return heardNs;
    }

    /** Silence counts from this time on. */
    void heard(long nowNs) {
        heardNs = nowNs;
    }

    void onTick(long nowNs) {
        if (idleTimeoutNs == 0) {
            if (watermark.advanceTo(nowNs)) {
                head.onWatermark(nowNs, 0);
            }
        } else if (nowNs - heardNs >= idleTimeoutNs && watermark.watermarkNs() != Operator.END_OF_TIME) {
            idle = true;
            watermark.trustFirstRow();
            head.onWatermark(watermark.watermarkNs(), nowNs - heardNs);
        }
    }
}
