package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.metrics.InputCounters;
import io.millrace.engine.internal.metrics.StepCounters;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The hot path of an input, as a {@link Specializer} template, so that the operators that it calls are constants. */
final class RowPathTemplate implements RowPath {
    private static final Constants FIXED = Specializer.constants(MethodHandles.lookup(), Constants.class);

    // The JIT won't inline an accessor whose type has never been loaded, as these may not be.
    private static final @Nullable TimeReader TIME = FIXED.time();
    private static final @Nullable InputClock CLOCK = FIXED.clock();
    private static final @Nullable ClockFeed CLOCK_FEED = FIXED.clockFeed();

    record Constants(
            int index,
            InputCounters counters,
            StepCounters step,
            Trace trace,
            BadRows badRows,
            @Nullable TimeReader time,
            @Nullable InputClock clock,
            @Nullable ClockFeed clockFeed,
            InputWatermark watermark,
            Operator head) {}

    @Override
    public void onRow(FlatRow row) {
        if (CLOCK_FEED != null) {
            CLOCK_FEED.beforeEntry(FIXED.index());
        }
        FIXED.trace().beginRow(FIXED.index(), FIXED.counters());
        long arrivalNs = CLOCK == null ? Operator.NO_TIME : CLOCK.onArrival();
        long timeNs;
        try {
            timeNs = TIME == null ? arrivalNs : TIME.read(row);
        } catch (BadRowException noTime) {
            FIXED.badRows().reject(FIXED.step(), row, noTime);
            return;
        }
        FIXED.head().onRow(row, timeNs);
        if (TIME == null
                ? FIXED.watermark().advanceTo(timeNs)
                : FIXED.watermark().onRow(timeNs)) {
            FIXED.trace().beginFiring();
            FIXED.head().onWatermark(FIXED.watermark().watermarkNs(), 0);
        }
    }
}
