package io.millrace.engine.internal.flow;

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

    record Constants(
            int index,
            InputCounters counters,
            Trace trace,
            BadRows badRows,
            @Nullable TimeReader time,
            InputWatermark watermark,
            Operator head) {}

    @Override
    public void onRow(FlatRow row) {
        FIXED.trace().beginRow(FIXED.index(), FIXED.counters());
        long timeNs;
        try {
            timeNs = FIXED.time() == null ? Operator.NO_TIME : FIXED.time().read(row);
        } catch (BadRowException noTime) {
            FIXED.badRows().reject(FIXED.counters().name(), row, noTime);
            return;
        }
        FIXED.head().onRow(row, timeNs);
        if (FIXED.watermark().onRow(timeNs)) {
            FIXED.trace().beginFiring();
            FIXED.head().onWatermark(FIXED.watermark().watermarkNs());
        }
    }
}
