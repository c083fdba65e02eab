package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.LongKeyMap;
import java.lang.invoke.MethodHandles;

/** The hot path of a tumbling window, as a {@link Specializer} template. */
@SuppressWarnings("NullAway") // A field is null exactly where the shape says so.
final class FrontTemplate implements Operator, OutOfLine.Step {
    private static final CurrentWindow.Shape SHAPE =
            Specializer.shape(MethodHandles.lookup(), CurrentWindow.Shape.class);
    private static final CurrentWindow.Live FIXED = Specializer.fixed(MethodHandles.lookup(), CurrentWindow.Live.class);
    private static final Column LONG_KEY = SHAPE.longKey();

    private final CurrentWindow.Live own;

    FrontTemplate(CurrentWindow.Live own) {
        this.own = own;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        CurrentWindow.Live live = FIXED == null ? own : FIXED;
        if (!live.window().holds(timeNs)) {
            OutOfLine.call(live.otherWindow(), row, timeNs);
            return;
        }
        try {
            FlatRow values = SHAPE.projects()
                    ? Projection.checked(live.mapper().map(row, live.arguments().clear()), live.arguments())
                    : row;
            if (values != null) {
                add(live, values, timeNs);
            }
        } catch (Throwable cause) {
            live.context().reject(row, cause);
        }
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        own.operator().onWatermark(watermarkNs, silenceNs);
    }

    /** Adds a row of arguments to its group, which it finds or makes the ordinary way. */
    @Override
    public void take(FlatRow values, long timeNs) {
        CurrentWindow.Live live = FIXED == null ? own : FIXED;
        long group = live.groups().keys.findOrInsert(live.window().map(), values);
        if (LONG_KEY != null) {
            live.probe().aimAt((LongKeyMap) live.window().map());
        }
        live.parts().add(values, timeNs, live.groups().store.writePointer(group, SHAPE.valueBytes()), group);
    }

    private void add(CurrentWindow.Live live, FlatRow values, long timeNs) {
        if (SHAPE.readsText()) {
            live.groups().aggregator.prepare(values);
        }
        if (LONG_KEY == null) {
            take(values, timeNs);
            return;
        }
        long key = values.slot(LONG_KEY); // 0 for NULL, which the probe never serves.
        long pointer = live.probe().firstChoice(key, SHAPE.valueBytes());
        if (live.probe().holds(pointer, key, SHAPE.valueBytes())) {
            live.parts().add(values, timeNs, pointer, live.probe().addressOf(pointer));
        } else {
            OutOfLine.call(this, values, timeNs);
        }
    }
}
