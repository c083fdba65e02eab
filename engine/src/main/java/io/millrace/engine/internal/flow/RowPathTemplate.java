package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OutOfLine;
import io.millrace.operators.internal.Specializer;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** The hot path of an input, as a {@link Specializer} template. */
@SuppressWarnings("NullAway") // A field is null exactly where the shape says so.
final class RowPathTemplate implements RowPath {
    private static final Shape SHAPE = Specializer.shape(MethodHandles.lookup(), Shape.class);
    private static final Live FIXED = Specializer.fixed(MethodHandles.lookup(), Live.class);
    private static final Column TIMESTAMP = SHAPE.timestamp();

    /** After so many the stage looks for a halt again. */
    private static final int MAX_ROWS = 64;

    private final Live own;

    RowPathTemplate(Live own) {
        this.own = own;
    }

    @Override
    public int onRows(RingReader reader) {
        Live live = FIXED == null ? own : FIXED;
        int rows = 0;
        do {
            live.trace().position(Entries.value(reader.buffer(), reader.offset()));
            onRow(reader.row(live.view(), SHAPE.fixedWords()));
        } while (++rows < MAX_ROWS && !live.trace().isEnding() && reader.nextAlike());
        return rows;
    }

    @Override
    public void onRow(FlatRow row) {
        Live live = FIXED == null ? own : FIXED;
        if (SHAPE.feedsClock()) {
            live.input().clockFeed.beforeEntry(SHAPE.index());
        }
        live.trace().beginRow(SHAPE.index(), live.sequenced());
        long timeNs = SHAPE.hasClock() ? live.input().clock.onArrival() : Operator.NO_TIME;
        if (TIMESTAMP != null && row.has(TIMESTAMP)) {
            timeNs = row.slot(TIMESTAMP);
        } else if (SHAPE.isTimed()) {
            try {
                timeNs = live.input().time.read(row);
            } catch (BadRowException noTime) {
                live.input().reject(row, noTime);
                return;
            }
        }
        live.head().onRow(row, timeNs);
        if (SHAPE.isTimed() ? live.watermark().matters(timeNs) : SHAPE.hasClock()) {
            OutOfLine.call(live.moveTime(), row, timeNs);
        }
    }
}
