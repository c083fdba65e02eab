package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Folded;
import io.millrace.operators.internal.aggregate.WindowRows;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.Keying;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import io.millrace.state.internal.Deques;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every window operator does with a group: find it by key, add rows to it, and write its result. One thread owns it. */
final class Groups {
    private static final int MAX_SHOWN_CHARS = 200;

    final StateStore store;
    final Keying keying;
    final KeyCodec keys;
    final Aggregator aggregator;
    final @Nullable Projection arguments;

    private final OperatorContext context;

    private final FlatRow result;
    private final Column[] resultColumns;
    private final int keyCount;
    private final @Nullable WindowRows windowRows;
    private final @Nullable Folded folded;

    /** {@code partial} says that results are merged from states that each cover part of a window. */
    Groups(OperatorContext context, Grouping grouping, boolean partial) {
        this(context, grouping, partial, List.of());
    }

    /** Each state starts with those of the {@code unwritten} aggregates, which are for the operator to read. */
    Groups(OperatorContext context, Grouping grouping, boolean partial, List<AggregateSpec> unwritten) {
        Schema output = grouping.output();
        List<AggregateSpec> specs = Stream.concat(unwritten.stream(), grouping.aggregates().stream())
                .toList();
        this.context = context;
        this.store = context.store();
        this.keying = grouping.keying();
        this.keys = KeyCodec.of(grouping.keyColumns());
        this.aggregator = new Aggregator(context, grouping.input(), grouping.keyColumns(), specs, output, partial);
        this.windowRows = aggregator.windowRows();
        this.folded = aggregator.folded();
        this.arguments = grouping.projection(context);

        this.result = context.newRow(output);
        this.resultColumns = Column.allOf(output);
        this.keyCount = grouping.keys().size();
    }

    static BadRowException outOfRange(long timeNs) {
        return new BadRowException("the window of " + Instant.ofEpochSecond(0, timeNs)
                + " reaches past the range of a TIMESTAMP: check the row's time and its unit");
    }

    /** The row's keys and arguments, checked so that only a user's code can refuse to add them to an empty group; null if it has none. */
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
        beginResult(map, entry, startNs, endNs);
        aggregator.write(state, result);
        return result;
    }

    /** A quicker way to {@link #emit} a whole map, or null where the keys or the aggregates allow none. */
    @Nullable
    Sweep sweep(Edge next) {
        return keys.longKey() == null || !aggregator.isPure()
                ? null
                : context.specializer()
                        .newInstance(
                                MethodHandles.lookup(),
                                SweepTemplate.class,
                                Sweep.class,
                                new Sweep.Shape(
                                        resultColumns[0], resultColumns[1], resultColumns[2], aggregator.sizeBytes()),
                                new Sweep.Live(this, aggregator.unrolled(), result, next.rows(), next.readers()));
    }

    /** Sends a result on, or reports it as bad. */
    void emit(OffHeapMap map, long entry, long state, long startNs, long endNs, Operator next) {
        RowBuffer applied = null;
        try {
            if (windowRows == null) {
                result(map, entry, state, startNs, endNs);
            } else {
                applied = windowRows.apply(state + aggregator.sizeBytes() - Deques.ROOT_BYTES, startNs, endNs);
            }
        } catch (BadRowException unwritable) {
            reject(map, entry, startNs, endNs, unwritable);
            return;
        }
        if (applied != null) {
            applied.sendTo(next);
        } else if (folded == null || folded.reportRefusals(context)) {
            next.onRow(result, endNs - 1);
        }
    }

    /** Reports a result that can't be computed. */
    void reject(OffHeapMap map, long entry, long startNs, long endNs, BadRowException problem) {
        String window;
        try {
            beginResult(map, entry, startNs, endNs);
            window = RowText.shorten(
                    RowText.of(result, result.schema().fields().subList(0, keyCount + 1)), MAX_SHOWN_CHARS);
        } catch (BadRowException keyTooLarge) {
            window = "the window from " + Instant.ofEpochSecond(0, startNs);
        }
        BadRowException placed = new BadRowException("in " + window + ", " + problem.getMessage());
        placed.initCause(problem.getCause());
        context.reject(result, placed);
    }

    private void beginResult(OffHeapMap map, long entry, long startNs, long endNs) {
        result.reset();
        result.putSlot(resultColumns[keyCount], startNs);
        result.putSlot(resultColumns[keyCount + 1], endNs);
        keys.writeKey(store, map, entry, result, resultColumns);
    }
}
