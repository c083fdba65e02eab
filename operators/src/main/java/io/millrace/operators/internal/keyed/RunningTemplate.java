package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import java.lang.invoke.MethodHandles;

/**
 * The hot path of a {@link RunningAggregate}, as a {@link Specializer} template. It is for a long key with no time to live and
 * {@linkplain Accumulator.Pure pure} aggregates, which refuse neither a key's first row nor a result.
 */
@SuppressWarnings("NullAway") // A field is null exactly where the shape says so.
final class RunningTemplate implements Operator {
    private static final RunningAggregate.Shape SHAPE =
            Specializer.shape(MethodHandles.lookup(), RunningAggregate.Shape.class);
    private static final RunningAggregate.Live FIXED =
            Specializer.fixed(MethodHandles.lookup(), RunningAggregate.Live.class);

    private final RunningAggregate.Live own;

    RunningTemplate(RunningAggregate.Live own) {
        this.own = own;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        RunningAggregate.Live live = FIXED == null ? own : FIXED;
        try {
            FlatRow values = SHAPE.projects()
                    ? Projection.checked(live.mapper().map(row, live.arguments().clear()), live.arguments())
                    : row;
            if (values == null) {
                return;
            }
            long keyBits = values.slot(SHAPE.key());
            beginResult(live.result(), row, values);
            long key = values.has(SHAPE.key())
                    ? live.keys().findOrInsert(keyBits)
                    : live.keys().findOrInsertNullKey();
            long pointer = live.store().writePointer(key, SHAPE.valueBytes());
            live.parts().add(values, timeNs, pointer + RunningAggregate.AGGREGATES, key + RunningAggregate.AGGREGATES);
            Memory.putLong(pointer, 1);

            live.parts().write(pointer + RunningAggregate.AGGREGATES, key + RunningAggregate.AGGREGATES, live.result());
        } catch (Throwable cause) {
            live.context().reject(row, cause);
            return;
        }
        live.passed().increment();
        live.next().onRow(live.result(), timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        own.operator().onWatermark(watermarkNs, silenceNs);
    }

    private static void beginResult(FlatRow result, FlatRow row, FlatRow values) {
        if (SHAPE.resultKey() == null) {
            result.loadFirstFields(row);
        } else {
            result.reset();
            if (values.has(SHAPE.key())) {
                result.putSlot(SHAPE.resultKey(), values.slot(SHAPE.key()));
            }
        }
    }
}
