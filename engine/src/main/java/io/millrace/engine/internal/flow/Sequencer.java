package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.internal.Operator;
import io.millrace.ringbuffer.internal.Entries;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.StateStore;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a job's entries and drives its operators with them. All that can change a result passes through here, one entry at a
 * time, so output is a function of the entries' order. One thread at a time owns it, and after it throws it is only closed.
 */
public final class Sequencer implements AutoCloseable {
    private final Input[] inputs;
    private final List<StateStore> stores;
    private final Trace trace;
    private final BadRows badRows;
    private final @Nullable Ticker ticker;
    private final FlatRow unreadable = FlatRow.view(EntryKind.UNREADABLE_SCHEMA);

    /** {@code onEnding} runs, in the middle of an entry, when an operator ends the inputs. */
    public Sequencer(
            Plan plan, PagePool pool, JobClock clock, Function<SinkNode, RowTarget> targets, Runnable onEnding) {
        Wiring wiring = new Wiring(plan, pool, clock, targets, onEnding);
        List<Input> clocked =
                wiring.inputs.stream().filter(input -> input.clock != null).toList();
        this.ticker = clocked.isEmpty() ? null : new Ticker(clock, wiring.trace, clocked);
        this.inputs = wiring.inputs.toArray(Input[]::new);
        this.stores = wiring.stores;
        this.trace = wiring.trace;
        this.badRows = wiring.badRows;
    }

    /** The row of an {@link EntryKind#UNREADABLE} entry. */
    public static FlatRow unreadableRow(BadRowException problem) {
        return FlatRow.allocate(EntryKind.UNREADABLE_SCHEMA, FlatRow.MAX_BYTES)
                .set(EntryKind.REASON, BadRows.storable(Failures.reason(problem)))
                .set(EntryKind.TEXT, BadRows.storable(problem.rowText()));
    }

    public List<Input> inputs() {
        return List.of(inputs);
    }

    public Trace trace() {
        return trace;
    }

    /** Null for a job that has no use for a clock. */
    public @Nullable Ticker ticker() {
        return ticker;
    }

    /** Takes an entry laid out as {@link Entries} says. */
    public void onEntry(UnsafeBuffer bytes, int offset) {
        Input input = inputs[Entries.channel(bytes, offset)];
        int kind = Entries.kind(bytes, offset);
        FlatRow view = kind == EntryKind.ROW ? input.view : unreadable;
        onEntry(kind, input, Entries.value(bytes, offset), Entries.row(bytes, offset, view));
    }

    public void onEntry(int kind, Input input, long value, @Nullable FlatRow row) {
        if (trace.isEnding()) {
            skip(kind, input);
            return;
        }
        if (kind != EntryKind.ROW && input.clock != null) {
            input.clock.onArrival();
        }
        switch (kind) {
            case EntryKind.ROW -> {
                trace.position(value);
                input.path().onRow(Objects.requireNonNull(row));
            }
            case EntryKind.UNREADABLE -> onUnreadable(input, Objects.requireNonNull(row), value);
            case EntryKind.WATERMARK -> onWatermark(input, value);
            default -> throw Failures.of(input.name(), trace.sequence() + 1, null, input.sourceFailure());
        }
    }

    /** Counts an entry that will never be processed. */
    public void skip(UnsafeBuffer bytes, int offset) {
        skip(Entries.kind(bytes, offset), inputs[Entries.channel(bytes, offset)]);
    }

    private static void skip(int kind, Input input) {
        if (kind == EntryKind.ROW || kind == EntryKind.UNREADABLE) {
            input.counters().shed().increment();
        }
    }

    /** Ends every input that has not ended, which fires all open windows. */
    public void endInputs() {
        for (Input input : inputs) {
            if (input.watermark.watermarkNs() != Operator.END_OF_TIME) {
                onWatermark(input, Operator.END_OF_TIME);
            }
        }
    }

    /** Frees the operators' state. */
    @Override
    public void close() {
        stores.forEach(StateStore::close);
    }

    private void onWatermark(Input input, long watermarkNs) {
        trace.beginSignal(input);
        if (input.watermark.advanceTo(watermarkNs)) {
            input.head.onWatermark(watermarkNs, 0);
        }
    }

    private void onUnreadable(Input input, FlatRow record, long position) {
        trace.position(position);
        trace.beginRow(input.index(), input.counters());
        badRows.unreadable(input.name(), record.get(EntryKind.REASON), record.get(EntryKind.TEXT));
    }
}
