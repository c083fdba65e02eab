package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The time of each key's last row, for the keys that have begun no search. It is needed only to tell a late row, and only for the pattern's
 * bound on time. Most keys of a rare pattern are such, so they get no timer and are never removed one by one: rows go into the newer of two
 * tables, and the older is emptied once all its times are over. The step's thread owns it.
 */
abstract class QuietKeys implements Persistent {
    private final StateStore store;
    private final KeySelector keying;
    private final long withinNs;
    private final KeyTable[] tables;

    /** The latest time in each table. */
    private final long[] latestNs = {Operator.NO_TIME, Operator.NO_TIME};

    private int newer;

    /** When the older table is over. */
    private long turnNs = Operator.END_OF_TIME;

    record Shape(KeyLayout keys) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            keys.implementFind(subclass, "find");
            keys.implementFindOrInsert(subclass, "findOrInsert");
        }
    }

    QuietKeys(StateStore store, KeySelector keying, long withinNs) {
        this.store = store;
        this.keying = keying;
        this.withinNs = withinNs;
        this.tables =
                new KeyTable[] {shape().keys().newTable(store), shape().keys().newTable(store)};
    }

    static QuietKeys of(OperatorContext context, KeySelector keying, long withinNs) {
        Shape shape = new Shape(KeyLayout.of(keying.columns(), Long.BYTES));
        return context.compiler()
                .newInstance(MethodHandles.lookup(), QuietKeys.class, shape, context.store(), keying, withinNs);
    }

    abstract Shape shape();

    abstract long find(KeyTable table, FlatRow row);

    abstract long findOrInsert(KeyTable table, FlatRow row);

    /** Whether any key has a time after this. A row in order of time needs no look-up. */
    final boolean hasLater(long timeNs) {
        return timeNs < latestNs[0] || timeNs < latestNs[1];
    }

    /** That of the row's key, or no time. */
    final long lastNs(FlatRow row) {
        long value = find(tables[newer], row);
        value = value != 0 ? value : find(tables[1 - newer], row);
        return value == 0 ? Operator.NO_TIME : Memory.getLong(value);
    }

    @PerStep
    void note(FlatRow row, long timeNs) {
        Memory.putLong(findOrInsert(tables[newer], row), timeNs);
        latestNs[newer] = Math.max(latestNs[newer], timeNs);
        if (turnNs == Operator.END_OF_TIME) {
            turnNs = Durations.plus(timeNs, withinNs);
        }
    }

    /** Forgets times that no row can come before any more without being late anyway. */
    final void advanceTo(long reachedNs) {
        if (reachedNs >= turnNs) {
            turn(reachedNs);
        }
    }

    /** Each key whose time is not over, with that time. It allocates. */
    final Stream<Map.Entry<FlatRow, Long>> times(long reachedNs) {
        return Stream.concat(
                        timesIn(tables[1 - newer]).filter(older -> find(tables[newer], older.getKey()) == 0),
                        timesIn(tables[newer]))
                .filter(key -> !isOver(key.getValue(), reachedNs));
    }

    final boolean isOver(long timeNs, long reachedNs) {
        return timeNs == Operator.NO_TIME || Durations.plus(timeNs, withinNs) <= reachedNs;
    }

    @Override
    public final void persist(SavedFields fields) {
        for (int i = 0; i < tables.length; i++) {
            tables[i].persist(fields);
            latestNs[i] = fields.keep(latestNs[i]);
        }
        newer = fields.keep(newer);
        turnNs = fields.keep(turnNs);
    }

    private void turn(long reachedNs) {
        int older = newer;
        newer = 1 - older;
        latestNs[newer] = Operator.NO_TIME;
        if (isOver(latestNs[older], reachedNs)) {
            tables[older].clear();
            tables[newer].clear();
            latestNs[older] = Operator.NO_TIME;
            turnNs = Operator.END_OF_TIME;
        } else {
            tables[newer].recycle();
            turnNs = Durations.plus(latestNs[older], withinNs);
        }
    }

    private Stream<Map.Entry<FlatRow, Long>> timesIn(KeyTable table) {
        KeyAccess keys = KeyAccess.of(shape().keys(), table, row -> find(table, row), row -> findOrInsert(table, row));
        return new KeyedValues(keying, keys, new StateStruct(store).word("time", 0))
                .entries()
                .map(entry -> Map.entry(entry.key(), entry.values().number("time")));
    }
}
