package io.millrace.operators.internal.keyed;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.Projection;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Parts;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeyTable;
import io.millrace.operators.internal.key.Keying;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.LongKeyMap;
import io.millrace.state.internal.StateStore;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Gives a key's result so far for every row, alone or after that row's own fields. Key: {@code | whether it has a row | aggregates |}. */
public final class RunningAggregate implements Operator, SingleKeyMap {
    static final int AGGREGATES = 8;

    private final OperatorContext context;
    private final Operator next;
    private final Keying keying;
    private final StateStore store;
    private final @Nullable Projection arguments;
    private final Aggregator aggregator;

    private final KeyTable keys;
    private final FlatRow result;
    private final Column[] resultColumns;
    private final @Nullable FlatRow widened;

    /** Writes to the row that goes on. */
    private final Parts parts;

    /** Lets a row whose result can't be written leave its key as it was. Only a state with blocks has such results. */
    private final long backUp;

    private final Operator front;

    /** What a {@link RunningTemplate} has in every job. The result has no key of its own where it keeps the row's fields. */
    record Shape(boolean projects, Column key, @Nullable Column resultKey, int valueBytes) {}

    /** Its objects in one job. The last two are null unless the shape projects. */
    record Live(
            StateStore store,
            LongKeyMap keys,
            Parts parts,
            FlatRow result,
            OperatorContext context,
            Operator operator,
            Counter passed,
            Operator next,
            @Nullable RowMapper mapper,
            @Nullable FlatRow arguments) {}

    /** {@code kept} is the stream's schema where each row goes on with the aggregates added, and else null. */
    public RunningAggregate(OperatorContext context, Grouping grouping, @Nullable Schema kept, long ttlNs, Edge next) {
        this.widened = kept == null ? null : context.newRow(grouping.outputAfter(kept));
        Schema output = grouping.runningOutput();
        KeyCodec codec = KeyCodec.of(grouping.keyColumns());
        this.context = context;
        this.next = next;
        this.keying = grouping.keying();
        this.store = context.store();
        this.arguments = grouping.projection(context);
        this.aggregator =
                new Aggregator(context, grouping.input(), grouping.keyColumns(), grouping.aggregates(), output, false);
        this.keys = new KeyTable(store, codec, AGGREGATES + aggregator.sizeBytes(), ttlNs, this::forget);
        this.result = context.newRow(output);
        this.resultColumns = Column.allOf(output);
        this.parts =
                widened == null ? aggregator.unrolled() : aggregator.unroll(context.specializer(), widened.schema());
        this.backUp = aggregator.ownsBlocks() ? store.allocate(aggregator.sizeBytes()) : StateStore.NONE;
        Column longKey = codec.longKey();
        this.front = longKey == null || ttlNs != KeyTable.FOREVER_NS || !aggregator.isPure()
                ? this
                : context.specializer()
                        .newInstance(
                                MethodHandles.lookup(),
                                RunningTemplate.class,
                                Operator.class,
                                new Shape(
                                        arguments != null,
                                        longKey,
                                        kept == null ? resultColumns[0] : null,
                                        AGGREGATES + aggregator.sizeBytes()),
                                new Live(
                                        store,
                                        (LongKeyMap) keys.map(),
                                        parts,
                                        widened == null ? result : widened,
                                        context,
                                        this,
                                        next.rows(),
                                        next.readers(),
                                        arguments == null ? null : arguments.mapper(),
                                        arguments == null ? null : arguments.out()));
    }

    @Override
    public Operator front() {
        return front;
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
    public void persist(Fields fields) {
        keys.persist(fields);
        aggregator.persist(fields);
    }

    @Override
    public Values stepValues() {
        return keys.stepValues();
    }

    @Override
    public void loadStep(Values step, Predicate<FlatRow> share) {
        keys.loadStep(step);
    }

    @Override
    public KeyedValues keyedValues() {
        return keys.keyedValues(
                keying,
                new Struct(store)
                        .field("aggregates", AGGREGATES, aggregator.struct())
                        .onLoad((values, key, same) -> store.putLong(key, 1))
                        .derived(Values.RESULTS, key -> {
                            writeResult(key);
                            return List.of(result.copy());
                        }));
    }

    private void add(long key, FlatRow row, FlatRow values, long timeNs) {
        if (backUp != StateStore.NONE) {
            aggregator.backUp(backUp, key + AGGREGATES);
        }
        aggregator.add(values, timeNs, key + AGGREGATES);
        try {
            if (widened == null) {
                writeResult(key);
            } else {
                widened.loadFirstFields(row);
                parts.write(store.readPointer(key + AGGREGATES, aggregator.sizeBytes()), key + AGGREGATES, widened);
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

    private boolean forget(long key) {
        aggregator.clear(key + AGGREGATES);
        store.putLong(key, 0);
        return true;
    }
}
