package io.millrace.engine.internal.input;

import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;

/** How the job's clock moves one input's watermark: as its processing time, or once it has been silent for its idle timeout. */
public final class InputClock implements Persistent {
    private final JobClock clock;
    private final InputWatermark watermark;
    private final Arrival arrival;
    private final InputPartitions partitions;
    private final JumpGate gate;
    private final Operator head;

    /** The silence after which the input is idle; 0 for an input on processing time. */
    private final long idleTimeoutNs;

    private long heardNs = Operator.NO_TIME;
    private boolean idle;

    /** The silence that its partitions last reported. It is not saved, since they report several times a second. */
    private long reportedSilenceNs;

    InputClock(
            JobClock clock,
            long idleTimeoutNs,
            InputWatermark watermark,
            Arrival arrival,
            InputPartitions partitions,
            JumpGate gate,
            Operator head) {
        this.gate = gate;
        this.arrival = arrival;
        this.partitions = partitions;
        this.clock = clock;
        this.idleTimeoutNs = idleTimeoutNs;
        this.watermark = watermark;
        this.head = head;
    }

    /** Notes that an entry of this input arrives now, and returns that time. */
    long onArrival() {
        heard(clock.arrivalNs());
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

    /** Where its silence begins for a job that starts now, after so long a stop. */
    public long heardAfter(long downtimeNs, long nowNs) {
        return heardNs == Operator.NO_TIME ? nowNs : heardNs + downtimeNs;
    }

    /** The clock alone never makes partitions silent: {@link #onAllIdle} does. */
    public boolean isSilentAt(long nowNs) {
        return idleTimeoutNs > 0
                && nowNs >= Durations.plus(heardNs, idleTimeoutNs)
                && watermark.watermarkNs() != Operator.END_OF_TIME
                && !partitions.isInUse();
    }

    /** The silence that its steps would know of after a tick; 0 unless it is silent. */
    public long silenceAt(long nowNs) {
        return isSilentAt(nowNs) ? nowNs - heardNs : idle ? reportedSilenceNs : 0;
    }

    /** Whether a tick would make it idle, or settle a jump in its time. */
    public boolean changesAt(long nowNs) {
        return isSilentAt(nowNs) && (!idle || watermark.trustsOnSilence(nowNs));
    }

    /** Whether a tick would move its time. */
    public boolean heeds(long nowNs) {
        return idleTimeoutNs == 0 || isSilentAt(nowNs);
    }

    @Override
    public void persist(SavedFields fields) {
        heardNs = fields.keep(heardNs);
        idle = fields.keep(idle);
    }

    /** The source has just confirmed that nothing waits in any partition. */
    void onAllIdle() {
        long silenceNs = clock.arrivalNs() - heardNs;
        if (idleTimeoutNs > 0 && heardNs != Operator.NO_TIME && silenceNs >= idleTimeoutNs) {
            idle = true;
            reportedSilenceNs = silenceNs;
            head.onWatermark(watermark.watermarkNs(), silenceNs);
        }
    }

    public void onTick(long nowNs) {
        heardNs = heardNs == Operator.NO_TIME ? nowNs : heardNs;
        if (idleTimeoutNs == 0) {
            if (watermark.advanceTo(nowNs)) {
                head.onWatermark(nowNs, 0);
            }
        } else if (isSilentAt(nowNs)) {
            idle = true;
            watermark.onSilence(arrival);
            gate.onSilence();
            head.onWatermark(watermark.watermarkNs(), nowNs - heardNs);
        }
    }
}
