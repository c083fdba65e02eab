package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Inspectable;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.Stateful;
import io.millrace.operators.internal.aggregate.Adder;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeyShare;
import io.millrace.operators.internal.key.KeyTable;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a key's result so far for every row, alone or after that row's own fields. Key: {@code | whether it has a row | aggregates |}. */
public final class RunningAggregate implements Operator, Inspectable, Stateful {
    private static final int AGGREGATES = 8;

    private final OperatorContext context;
    private final Operator next;
    private final StateStore store;
    private final @Nullable Projection arguments;
    private final Aggregator aggregator;
    private final Adder adder;
    private final KeyTable keys;
    private final FlatRow result;
    private final Column[] resultColumns;
    private final @Nullable FlatRow widened;
    private final Column[] keptColumns;
    private final Column[] widenedColumns;

    /** Lets a row whose result can't be written leave its key as it was. Only a state with blocks has such results. */
    private final long backUp;

    /** {@code kept} is the stream's schema where each row goes on with the aggregates added, and else null. */
    public RunningAggregate(
            OperatorContext context, Grouping grouping, @Nullable Schema kept, long ttlNs, Operator next) {
        this.widened = kept == null ? null : context.newRow(grouping.outputAfter(kept));
        this.keptColumns = kept == null ? new Column[0] : Column.allOf(kept);
        this.widenedColumns = widened == null ? keptColumns : Column.allOf(widened.schema());
        Schema output = grouping.runningOutput();
        KeyCodec codec = KeyCodec.of(grouping.keyColumns());
        this.context = context;
        this.next = next;
        this.store = context.store();
        this.arguments = grouping.projection(context);
        this.aggregator =
                new Aggregator(context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), output, false);
        this.adder = aggregator.adder(codec, null);
        this.keys = new KeyTable(store, codec, AGGREGATES + aggregator.sizeBytes(), ttlNs, this::forget);
        this.result = context.newRow(output);
        this.resultColumns = Column.allOf(output);
        this.backUp = aggregator.ownsBlocks() ? store.allocate(aggregator.sizeBytes()) : StateStore.NONE;
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        long key = StateStore.NONE;
        try {
            FlatRow values = arguments == null ? row : arguments.apply(row);
            if (values == null) {
                return;
            }
            aggregator.prepare(values);
            key = keys.findAlive(values, timeNs);
            add(key, row, values, timeNs);
        } catch (Throwable cause) {
            if (key != StateStore.NONE && !keys.revive(key) && store.getLong(key) == 0) {
                forget(key);
                keys.remove(key);
            }
            context.reject(row, cause);
            return;
        }
        next.onRow(widened == null ? result : widened, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        keys.expireBefore(Operator.reachedNs(NO_TIME, watermarkNs, silenceNs));
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void inspect(FlatRow keyRow, KeyCopy copy) {
        long key = keys.find(keyRow);
        if (key != StateStore.NONE) {
            writeResult(key);
            copy.rows().add(result.copy());
        }
    }

    @Override
    public void persist(Fields fields) {
        keys.persist(fields);
        aggregator.persist(fields);
    }

    @Override
    public void takeOver(List<Stateful> olds, KeyShare share) {
        for (Stateful each : olds) {
            RunningAggregate old = (RunningAggregate) each;
            keys.takeOver(old.keys, share, (from, to) -> {
                store.copy(old.store, from, to, AGGREGATES);
                aggregator.copyFrom(old.aggregator, from + AGGREGATES, to + AGGREGATES, share);
            });
        }
    }

    @Override
    public List<OffHeapMap> keyMaps() {
        return List.of(keys.map());
    }

    private void add(long key, FlatRow row, FlatRow values, long timeNs) {
        if (backUp != StateStore.NONE) {
            aggregator.backUp(backUp, key + AGGREGATES);
        }
        adder.accumulate(values, timeNs, store.write(key), key + AGGREGATES);
        try {
            writeResult(key);
            if (widened != null) {
                widen(row, widened);
            }
        } catch (BadRowException unwritable) {
            if (backUp != StateStore.NONE) {
                aggregator.restore(key + AGGREGATES, backUp, values);
            }
            throw unwritable;
        }
        store.putLong(key, 1);
        keys.use(key, timeNs);
    }

    private void writeResult(long key) {
        result.reset();
        keys.writeKey(key, result, resultColumns);
        aggregator.write(key + AGGREGATES, result);
    }

    private void widen(FlatRow row, FlatRow out) {
        out.reset();
        for (int i = 0; i < keptColumns.length; i++) {
            out.putFrom(widenedColumns[i], row, keptColumns[i]);
        }
        int shift = resultColumns.length - widenedColumns.length;
        for (int i = keptColumns.length; i < widenedColumns.length; i++) {
            out.putFrom(widenedColumns[i], result, resultColumns[i + shift]);
        }
    }

    private boolean forget(long key) {
        aggregator.clear(key + AGGREGATES);
        store.putLong(key, 0);
        return true;
    }
}
