package io.millrace.operators.internal.window;

import io.millrace.operators.RowMapper;
import io.millrace.operators.Window;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.aggregate.Adder;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * Aggregates tumbling event-time windows as rows arrive. Each open window has a map of its own, so a row costs one lookup,
 * and firing is one pass over that window's groups in the order in which they began.
 */
public final class TumblingAggregate implements Operator {
    private final OperatorContext context;
    private final Operator next;
    private final long sizeNs;
    private final Adder adder;
    private final KeyCodec keys;
    private final Aggregator aggregator;
    private final OpenWindows windows;
    private final FlatRow result;
    private final Column[] resultColumns;
    private final Column startColumn;
    private final Column endColumn;

    private long watermarkNs = NO_TIME;

    // The window of the last row, which is nearly always the next row's too.
    private OffHeapMap current;
    private long currentStartNs;
    private long currentEndNs;

    public TumblingAggregate(OperatorContext context, long sizeNs, Grouping grouping, Operator next) {
        Schema output = grouping.output();
        Supplier<RowMapper> mapper = grouping.arguments();
        this.context = context;
        this.next = next;
        this.sizeNs = sizeNs;

        this.keys = KeyCodec.of(grouping.keyColumns());
        this.aggregator =
                new Aggregator(context.store(), grouping.input(), grouping.keyColumns(), grouping.aggregates(), output);
        this.adder = aggregator.adder(
                keys, mapper == null ? null : new Projection(context.newRow(grouping.input()), mapper.get()));
        this.windows = new OpenWindows(context.store(), () -> keys.newMap(context.store(), aggregator.sizeBytes()));
        this.result = context.newRow(output);
        this.resultColumns = Column.allOf(output);
        this.startColumn = Column.of(output.field(Window.START));
        this.endColumn = Column.of(output.field(Window.END));
        this.current = keys.newMap(context.store(), aggregator.sizeBytes());
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        try {
            if ((timeNs >= currentStartNs && timeNs < currentEndNs) || moveToWindowOf(timeNs)) {
                adder.add(current, row, timeNs);
                return;
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        context.late(row, timeNs);
    }

    @Override
    public void onWatermark(long newWatermarkNs) {
        watermarkNs = newWatermarkNs;
        while (windows.hasEndUpTo(newWatermarkNs)) {
            fire(windows.first(), windows.firstEndNs());
            windows.closeFirst();
            currentEndNs = currentStartNs;
        }
        next.onWatermark(newWatermarkNs);
    }

    /** Returns false if that window has fired. */
    private boolean moveToWindowOf(long timeNs) {
        long startNs = timeNs - Math.floorMod(timeNs, sizeNs);
        long endNs = startNs + sizeNs;
        if (startNs > timeNs || endNs < startNs) {
            throw new BadRowException("the window of " + Instant.ofEpochSecond(0, timeNs)
                    + " reaches past the range of a TIMESTAMP: check the row's time and its unit");
        }
        if (endNs <= watermarkNs) {
            return false;
        }
        current = windows.open(endNs);
        currentStartNs = startNs;
        currentEndNs = endNs;
        return true;
    }

    private void fire(OffHeapMap groups, long endNs) {
        for (long group = groups.first(); group != StateStore.NONE; group = groups.next(group)) {
            boolean written = writeResult(groups, group, endNs);
            aggregator.release(group);
            if (written) {
                next.onRow(result, endNs - 1);
            }
        }
    }

    private boolean writeResult(OffHeapMap groups, long group, long endNs) {
        result.reset();
        result.putSlot(startColumn, endNs - sizeNs);
        result.putSlot(endColumn, endNs);
        try {
            keys.writeKey(context.store(), groups, group, result, resultColumns);
            aggregator.write(group, result);
            return true;
        } catch (BadRowException tooLarge) {
            context.reject(result, tooLarge);
            return false;
        }
    }
}
