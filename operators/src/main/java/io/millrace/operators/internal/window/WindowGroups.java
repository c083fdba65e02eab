package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import org.jspecify.annotations.Nullable;

/** What sliding and session windows do with a group: find it by key, add rows to it, and write its result. One thread owns it. */
final class WindowGroups {
    final StateStore store;
    final KeySelector keying;
    final KeyCodec keys;
    final Aggregator aggregator;

    private final @Nullable Projection arguments;
    private final WindowResult result;

    /** {@code partial} says that results are merged from states that each cover part of a window. */
    WindowGroups(OperatorContext context, Grouping grouping, boolean partial) {
        this.store = context.store();
        this.keying = grouping.keying();
        this.keys = KeyCodec.of(grouping.keyColumns());
        this.aggregator = new Aggregator(
                context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), grouping.output(), partial);
        this.arguments = grouping.projection(context);
        this.result = new WindowResult(context, grouping, aggregator);
    }

    /**
     * Computes the row's keys and arguments; null if the mapper drops the row. Text is parsed here, so that afterwards
     * only a user's code can refuse to add them to an empty group.
     */
    @Nullable
    FlatRow valuesOf(FlatRow row) {
        FlatRow values = arguments == null ? row : arguments.apply(row);
        if (values != null) {
            aggregator.prepare(values);
        }
        return values;
    }

    /** Adds the last {@link #valuesOf} to a state, or throws and leaves it as it was. */
    void add(FlatRow values, long timeNs, long state) {
        aggregator.add(values, timeNs, state);
    }

    /** A result with the key of this entry, valid until the next. It throws {@link BadRowException} for one that can't be written. */
    FlatRow result(OffHeapMap map, long entry, long state, long startNs, long endNs) {
        keys.writeKey(store, map, entry, result.begin(startNs, endNs), result.columns);
        aggregator.write(state, result.row);
        return result.row;
    }

    /** Emits a result, or reports it as bad. */
    void emit(OffHeapMap map, long entry, long state, long startNs, long endNs, Operator next) {
        RowBuffer applied;
        try {
            applied = result.apply(state, startNs, endNs);
            if (applied == null) {
                result(map, entry, state, startNs, endNs);
            }
        } catch (BadRowException unwritable) {
            reject(map, entry, startNs, endNs, unwritable);
            return;
        }
        if (applied != null) {
            applied.sendTo(next);
        } else if (result.reportRefusals()) {
            next.onRow(result.row, endNs - 1);
        }
    }

    /** Reports a result that can't be computed. */
    void reject(OffHeapMap map, long entry, long startNs, long endNs, BadRowException problem) {
        result.reject(out -> keys.writeKey(store, map, entry, out, result.columns), startNs, endNs, problem);
    }
}
