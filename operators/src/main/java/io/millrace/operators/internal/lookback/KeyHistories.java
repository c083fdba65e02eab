package io.millrace.operators.internal.lookback;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowTrimmer;
import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.codegen.MethodCode;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.ExactExpiry;
import io.millrace.operators.internal.keyedstate.KeyExpiry;
import io.millrace.operators.internal.keyedstate.LazyExpiry;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every key's rows in one order, of time or of arrival, and the spans that are answered from them. A key starts with a {@link
 * ShortHistory}, which is added up afresh for each row, and has a {@link LongHistory} only while it needs one. In a step
 * that has a {@link PackedHistory}, that is the short one, and the key holds its block's address. Each row goes through
 * {@link #answer}, and then {@link #keep} or {@link #retract}.
 *
 * <pre>
 * key   | either history | expiry |
 * </pre>
 */
abstract class KeyHistories {
    private static final int NO_ROW = -1;
    private static final int IN_LONG_HISTORY = -2;
    private static final int IN_PACKED_HISTORY = -3;

    /** A long history that would fit a packed one becomes it after so many rows, which pays for the next one out of order. */
    private static final int ROWS_BEFORE_PACKING = 256;

    private final StateStore store;
    private final KeySelector keying;
    private final KeyTable table;
    private final KeyExpiry expiry;
    private final LongHistory outgrown;
    private final @Nullable PackedHistory packed;
    private final FreshTotals totals;
    private final FlatRow trimmed;
    private final FlatRow view;

    /** Holds a short history while its key changes to the other kind. */
    private final long spare;

    // The row in hand: its key's value, its index in a short history, and how many rows before it are to go.
    private long pointer;
    private long address = StateStore.NONE;
    private int index = NO_ROW;
    private int dropped;
    private boolean isNewKey;

    /**
     * @param sources the columns that are kept of a row
     * @param longest the longest span's nanoseconds or rows
     * @param historyBytes the room for either history
     */
    record Shape(
            KeyLayout keys,
            List<Column> sources,
            Schema kept,
            ShortHistory rows,
            FreshTotals.Layout totals,
            boolean isPacked,
            boolean byTime,
            long longest,
            int historyBytes,
            long ttlNs)
            implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            keys.implementFind(subclass, "find");
            keys.implementFindOrInsert(subclass, "findOrInsert");
            totals.implementAdd(subclass, "add");
            totals.implementWrite(subclass, "write");
            Column[] targets = Column.allOf(kept);
            subclass.implement(
                    "trim",
                    IntStream.range(0, sources.size())
                            .<Consumer<MethodCode>>mapToObj(i -> code -> code.run(code.call(
                                    code.argument(1),
                                    "putFrom",
                                    code.constant(targets[i], Column.class),
                                    code.argument(0),
                                    code.constant(sources.get(i), Column.class))))
                            .toList());
        }
    }

    KeyHistories(
            OperatorContext context,
            KeySelector keying,
            Schema stored,
            LongHistory outgrown,
            Optional<PackedHistory> packed,
            FreshTotals totals) {
        this.store = context.store();
        this.keying = keying;
        this.table = shape().keys().newTable(store);
        // Spans of time free their own keys, and only spans of rows have a time to live.
        this.expiry = shape().byTime()
                ? new LazyExpiry(table, shape().historyBytes(), shape().longest(), this::forget)
                : new ExactExpiry(
                        new StateTtl(context, table, 0, shape().historyBytes(), shape().ttlNs(), this::forget));
        this.outgrown = outgrown;
        this.packed = packed.orElse(null);
        this.totals = totals;
        this.trimmed = FlatRow.allocate(shape().kept(), FlatRow.MAX_BYTES);
        this.view = FlatRow.view(stored);
        this.spare = store.allocate(shape().historyBytes());
    }

    static KeyHistories of(OperatorContext context, LookBackSpec spec, boolean byTime) {
        Map<Long, List<AggregateSpec>> byLength = spec.byLength(byTime);
        RowTrimmer trimmer = spec.trimmer(byTime);
        Schema stored = context.stored(trimmer.schema());
        List<SpanGroup> groups = SpanGroup.of(context, byLength, trimmer.schema(), spec.output());
        LongHistory outgrown = new LongHistory(context.store(), stored, byTime, groups);
        FreshTotals totals = new FreshTotals(context.store(), groups, byTime);
        long longest = Collections.max(byLength.keySet());
        long ttlNs = byTime ? StateTtl.FOREVER_NS : spec.ttlNs();
        Optional<PackedHistory> packed = Optional.ofNullable(PackedHistory.of(context.store(), stored, byTime, groups));
        ShortHistory rows = ShortHistory.of(stored, packed.isPresent() ? 0 : byTime ? Long.MAX_VALUE : longest);
        int historyBytes = Math.max(
                rows.keyBytes(), ShortHistory.LONG_HISTORY + (packed.isPresent() ? Long.BYTES : outgrown.keyBytes()));
        Shape shape = new Shape(
                KeyLayout.of(
                        spec.grouping().keyColumns(),
                        historyBytes + (byTime ? LazyExpiry.VALUE_BYTES : StateTtl.bytesFor(ttlNs))),
                trimmer.sources(),
                trimmer.schema(),
                rows,
                totals.layout(),
                packed.isPresent(),
                byTime,
                longest,
                historyBytes,
                ttlNs);
        return context.compiler()
                .newInstance(
                        MethodHandles.lookup(),
                        KeyHistories.class,
                        shape,
                        context,
                        spec.grouping().keying(),
                        stored,
                        outgrown,
                        packed,
                        totals);
    }

    abstract Shape shape();

    abstract long find(KeyTable keys, FlatRow values);

    abstract long findOrInsert(KeyTable keys, FlatRow values);

    abstract void trim(FlatRow values, FlatRow out);

    abstract void add(FreshTotals own, long states, FlatRow row, long timeNs, long place, long ownPlace);

    abstract void write(FreshTotals own, long states, FlatRow out);

    /** Writes a row's results. Rows before {@code closedNs} are late. */
    @PerStep(inlined = false)
    void answer(FlatRow values, long timeNs, long closedNs, FlatRow out) {
        address = StateStore.NONE;
        index = NO_ROW;
        FlatRow row = trimmed;
        row.reset();
        trim(values, row);
        int keysBefore = table.size();
        long key = findOrInsert(table, values);
        pointer = key;
        address = table.addressAt(key);
        isNewKey = table.size() > keysBefore;
        if (!isNewKey) {
            expiry.beforeRow(key, address, timeNs);
        }
        if (shape().isPacked()) {
            long block = Memory.getLong(key);
            if (block != ShortHistory.OUTGROWN && packed().answer(block, row, timeNs, out)) {
                index = IN_PACKED_HISTORY;
                return;
            }
        } else if (Memory.getLong(key) != ShortHistory.OUTGROWN) {
            dropped = unneeded(key, closedNs);
            if (shape().rows().fits(key, dropped, row)) {
                index = addUp(key, address, row, timeNs, out);
                return;
            }
        }
        answerFromLongHistory(row, timeNs, out);
    }

    /** Commits the last row, and frees those of its key that no row from {@code closedNs} on can need. */
    @PerStep(inlined = false)
    void keep(long timeNs, long closedNs) {
        if (index == IN_LONG_HISTORY) {
            keepInLongHistory(closedNs);
        } else if (shape().isPacked()) {
            Memory.putLong(pointer, packed().keep(Memory.getLong(pointer), trimmed, timeNs, closedNs));
        } else {
            if (dropped > 0) {
                shape().rows().dropFirst(pointer, dropped);
            }
            shape().rows().insert(store, pointer, address, index - dropped, timeNs, trimmed);
        }
        expiry.use(pointer, address, isNewKey, timeNs);
    }

    /** Leaves no trace of the row that {@link #answer} last got, whether or not that failed. */
    final void retract() {
        if (address == StateStore.NONE) {
            return;
        }
        if (index == IN_LONG_HISTORY) {
            outgrown.retract();
        }
        expiry.takeBack(address, isNewKey);
    }

    @PerStep
    void expire(long reachedNs, long closedNs) {
        expiry.advanceTo(reachedNs, closedNs);
    }

    /** Writes the results as of the key's latest row, if it has one. */
    final void writeLatest(FlatRow keyRow, FlatRow out) {
        long found = find(table, keyRow);
        if (found == 0 || expiry.hasExpired(found)) {
            return;
        }
        long key = table.addressAt(found);
        if (isOutgrown(key)) {
            outgrown.writeLatest(longOf(key), out);
        } else if (packed != null) {
            packed.writeLatest(store.getLong(key), out);
        } else {
            long at = pointerTo(key);
            addUp(at, key, null, shape().rows().timeNs(at, ShortHistory.count(at) - 1), out);
        }
    }

    final void persist(SavedFields fields) {
        table.persist(fields);
        expiry.persist(fields);
        outgrown.persist(fields);
    }

    /** Its name in the logical form. */
    final String name() {
        return LookBackSpec.historyName(shape().byTime());
    }

    final StateValues stepValues() {
        return expiry.stepValues();
    }

    final void loadStep(StateValues step) {
        expiry.loadStep(step);
    }

    /** A short history has the form of a long one with no caches, and loads as one. */
    final KeyedValues keyedValues() {
        StateStruct history = outgrown.struct();
        StateCodec either = StateCodec.of(
                key -> isOutgrown(key)
                        ? history.read(longOf(key))
                        : packed == null ? shortValues(key) : packedValues(key),
                (values, key, same) -> {
                    beginLong(key);
                    history.load(values, longOf(key), key);
                    shorten(key, packed == null ? ShortHistory.MAX_ROWS : packed.maxRows);
                });
        KeyAccess keys = KeyAccess.of(shape().keys(), table, row -> find(table, row), row -> findOrInsert(table, row));
        StateStruct value = new StateStruct(store).field(LookBackSpec.HISTORY, 0, either);
        return new KeyedValues(keying, expiry.alive(keys), expiry.addTo(value));
    }

    /** How many of a short history's first rows the next row makes unneeded. */
    @PerStep
    int unneeded(long key, long closedNs) {
        int count = ShortHistory.count(key);
        if (!shape().byTime()) {
            return count < shape().longest() ? 0 : 1;
        }
        long fromNs = Durations.plus(closedNs, -shape().longest());
        int rows = 0;
        for (int offset = shape().rows().start(); rows < count && Memory.getLong(key + offset) < fromNs; rows++) {
            offset = shape().rows().next(key, rows, offset);
        }
        return rows;
    }

    /** Writes the results of a short history up to a time, and of one more row. It returns that row's index. */
    @PerStep
    int addUp(long key, long keyAddress, @Nullable FlatRow row, long timeNs, FlatRow out) {
        ShortHistory rows = shape().rows();
        int count = ShortHistory.count(key);
        long ownPlace = shape().byTime() ? timeNs : row == null ? count - 1 : count;
        long states = totals.pointer();
        try {
            int i = 0;
            for (int offset = rows.start(); i < count; offset = rows.next(key, i, offset), i++) {
                long earlierNs = Memory.getLong(key + offset);
                if (shape().byTime() && earlierNs > timeNs) {
                    break;
                }
                add(
                        totals,
                        states,
                        rows.read(store, key, keyAddress, i, offset, view),
                        earlierNs,
                        shape().byTime() ? earlierNs : i,
                        ownPlace);
            }
            if (row != null) {
                add(totals, states, row, timeNs, ownPlace, ownPlace);
            }
            write(totals, states, out);
            return i;
        } finally {
            if (!shape().totals().isPure()) {
                totals.release();
            }
            for (int at = 0; at < shape().totals().sizeBytes(); at += Long.BYTES) {
                Memory.putLong(states + at, 0);
            }
        }
    }

    @PerStep(inlined = false)
    void answerFromLongHistory(FlatRow row, long timeNs, FlatRow out) {
        if (!isOutgrown(address)) {
            lengthen(address);
        }
        outgrown.answer(longOf(address), row, timeNs, out);
        index = IN_LONG_HISTORY;
    }

    /** A key gets a short history again only at half the size, so that it doesn't change with every row. */
    @PerStep(inlined = false)
    void keepInLongHistory(long closedNs) {
        outgrown.keep(closedNs);
        if (shape().isPacked()) {
            shorten(
                    address,
                    outgrown.log.end() % ROWS_BEFORE_PACKING == 0 ? packed().maxRows / 2 : ShortHistory.MAX_ROWS / 2);
        } else if (outgrown.log.size() <= shape().rows().maxRows() / 2) {
            shorten(address, shape().rows().maxRows() / 2);
        }
    }

    private void lengthen(long key) {
        store.copy(key, spare, shape().historyBytes());
        store.zero(key, shape().historyBytes());
        beginLong(key);
        ShortHistory rows = shape().rows();
        RowLog log = outgrown.log;
        log.pointAt(longOf(key));
        if (packed != null) {
            long block = store.getLong(spare);
            packed.rows.pointAt(block, false);
            for (int i = packed.rows.first; i < packed.rows.end; i++) {
                log.insert(log.end(), packed.rows.timeNs(i), packed.rows.row(i, view));
            }
            packed.free(block);
            return;
        }
        long from = pointerTo(spare);
        for (int i = 0; i < ShortHistory.count(from); i++) {
            log.insert(log.end(), rows.timeNs(from, i), rows.read(store, from, spare, i, rows.offset(from, i), view));
        }
    }

    /** Makes a long history short, if it has at most so many rows and they fit. */
    private void shorten(long key, int mostRows) {
        RowLog log = outgrown.log;
        log.pointAt(longOf(key));
        if (log.size() > mostRows) {
            return;
        }
        if (packed != null) {
            long block = packed.pack(log);
            if (block != StateStore.NONE) {
                forget(key);
                store.putLong(key, block);
            }
            return;
        }
        store.zero(spare, shape().historyBytes());
        long to = pointerTo(spare);
        for (int i = 0; i < log.size(); i++) {
            FlatRow row = log.row(log.first() + i);
            if (!shape().rows().fits(to, 0, row)) {
                return;
            }
            shape().rows().insert(store, to, spare, i, log.timeNs(log.first() + i), row);
        }
        outgrown.free(longOf(key));
        store.copy(spare, key, shape().historyBytes());
    }

    private boolean forget(long key) {
        if (isOutgrown(key)) {
            outgrown.free(longOf(key));
            if (packed != null) {
                store.free(longOf(key));
            }
        } else if (packed != null) {
            packed.free(store.getLong(key));
        }
        store.zero(key, shape().historyBytes());
        return true;
    }

    private PackedHistory packed() {
        return Objects.requireNonNull(packed);
    }

    private StateValues packedValues(long key) {
        PackedRows rows = packed().rows;
        rows.pointAt(store.getLong(key), false);
        return valuesOf(IntStream.range(rows.first, rows.end)
                .mapToObj(i -> StateValues.NONE
                        .with(RowLog.TIME, rows.timeNs(i))
                        .with(RowLog.ROW, rows.row(i, FlatRow.view(view.schema()))))
                .toList());
    }

    private static StateValues valuesOf(List<StateValues> rows) {
        return StateValues.NONE.with(RowLog.FIRST_POSITION, 0L).with(RowLog.ROWS, rows);
    }

    private StateValues shortValues(long key) {
        ShortHistory rows = shape().rows();
        long at = store.readPointer(key, shape().historyBytes());
        List<StateValues> all = IntStream.range(0, ShortHistory.count(at))
                .mapToObj(i -> StateValues.NONE
                        .with(RowLog.TIME, rows.timeNs(at, i))
                        .with(
                                RowLog.ROW,
                                rows.read(store, at, key, i, rows.offset(at, i), FlatRow.view(view.schema()))))
                .toList();
        return valuesOf(all);
    }

    /** Gives a key's zeroed value an empty long history. Beside a packed one that lies apart, so that the value fits its key's slot. */
    private void beginLong(long key) {
        if (packed != null) {
            store.putLong(key + ShortHistory.LONG_HISTORY, store.allocate(outgrown.keyBytes()));
        }
        store.putLong(key, ShortHistory.OUTGROWN);
    }

    private long longOf(long key) {
        return shape().isPacked() ? store.getLong(key + ShortHistory.LONG_HISTORY) : key + ShortHistory.LONG_HISTORY;
    }

    private boolean isOutgrown(long key) {
        return store.getLong(key) == ShortHistory.OUTGROWN;
    }

    private long pointerTo(long key) {
        return store.writePointer(key, shape().historyBytes());
    }
}
