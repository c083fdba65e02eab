package io.millrace.engine.internal.context;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * Holds windows open while a rebuild plays entries whose outputs are thrown away. A window that the new step would have closed, and whose
 * rows the old step has yet to report, then fires once the job runs. It is filled before the job is built. A job that goes on to run has them in its taps, which let go at the switch.
 */
public final class WatermarkHolds {
    private final Map<String, LongUnaryOperator> limits = new HashMap<>();

    /** By the name of each step, how far its time may go, given how far it has gone. */
    public void hold(Map<String, LongUnaryOperator> byStep) {
        limits.putAll(byStep);
    }

    /** The operator itself, unless its step is held. */
    public Operator around(String step, Operator window) {
        LongUnaryOperator limit = limits.get(step);
        return limit == null ? window : new Held(limit, window);
    }

    private record Held(LongUnaryOperator limit, Operator window) implements Operator {
        @Override
        public void onRow(FlatRow row, long timeNs) {
            window.onRow(row, timeNs);
        }

        /** The silence is passed on as it is, so that an idle stream still doesn't hold a union back. */
        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            long reachedNs = Operator.reachedNs(NO_TIME, watermarkNs, silenceNs);
            boolean passes = reachedNs == NO_TIME || reachedNs == END_OF_TIME;
            window.onWatermark(
                    passes ? watermarkNs : Durations.plus(limit.applyAsLong(reachedNs), -silenceNs), silenceNs);
        }
    }
}
