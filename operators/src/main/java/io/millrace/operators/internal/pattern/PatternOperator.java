package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.automaton.MatchRules;
import io.millrace.operators.internal.automaton.PatternDefinition;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.key.KeyLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.KeyedStep;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a row's key for a {@link KeyMatcher}, and ends its searches as time passes. A row before its key's last is late, since the matches
 * around it may have left. To tell that, a key stays for up to twice the pattern's bound on time. One that has begun no search is only among the
 * {@link QuietKeys}, if the pattern forgets its past.
 *
 * <pre>
 * key   | time of its last row | time before which its rows are late | timer | the block of its {@link KeptRows} |
 * </pre>
 *
 * Times are kept with their sign bit flipped, so that a new key has none. A timer may be set too early, and is then set again when it is due.
 */
public abstract class PatternOperator extends KeyedStep implements SingleKeyMap {
    private static final int LAST = 0;
    private static final int CLOSED = 8;
    private static final int TIMER = 16;
    private static final int BLOCK = 24;
    private static final int VALUE_BYTES = 32;

    /** An early row makes its key's next rows late for no longer than this. */
    private static final long MAX_LEAD_NS = TimeUnit.HOURS.toNanos(1);

    /** No row further past the watermark is among the quiet keys, which would all be kept until its time. */
    private static final long MAX_QUIET_LEAD_NS = TimeUnit.DAYS.toNanos(1);

    private final KeySelector keying;
    private final KeyTable table;
    private final TimerQueue timers;
    private final QuietKeys quiet;
    private final boolean hasQuietKeys;
    private final KeyMatcher matcher;
    private final KeptRows rows;
    private final long withinNs;

    /** From a key's last row to the first time at which it is forgotten. */
    private final long keptNs;

    /** An early row that is less than this ahead is taken at its word. */
    private final long leadNs;

    private long reachedNs = NO_TIME;
    private boolean holdsWatermark;

    record Shape(KeyLayout keys) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            implementLookUps(subclass, keys);
            keys.implementHit(subclass, "hit", false);
        }
    }

    PatternOperator(OperatorContext context, PatternSpec spec, Edge next) {
        super(context, next);
        PatternDefinition pattern = spec.pattern();
        this.keying = spec.keying();
        this.table = shape().keys().newTable(store);
        this.timers = new TimerQueue(store);
        this.matcher = KeyMatcher.of(context, keying.schema(), pattern, spec.watcher(), next);
        this.rows = matcher.rows;
        this.withinNs = pattern.rules().withinNs();
        long livesNs = Durations.plus(spec.ttlNs(), 1);
        boolean readsPast = pattern.rowsBack() > 0 || pattern.numbersMatches();
        this.quiet = QuietKeys.of(context, keying, withinNs);
        this.hasQuietKeys = withinNs != MatchRules.NO_BOUND && !readsPast;
        this.leadNs = Math.min(MAX_LEAD_NS, withinNs == MatchRules.NO_BOUND ? livesNs : withinNs);
        this.keptNs = withinNs == MatchRules.NO_BOUND
                ? livesNs
                : Math.max(withinNs, readsPast ? livesNs : Math.min(livesNs, Durations.plus(withinNs, withinNs)));
    }

    public static Operator of(OperatorContext context, PatternSpec spec, Edge next) {
        Shape shape = new Shape(KeyLayout.of(spec.keying().columns(), VALUE_BYTES));
        return context.compiler()
                .newInstance(MethodHandles.lookup(), PatternOperator.class, shape, context, spec, next);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < reachedNs && withinNs != MatchRules.NO_BOUND && Durations.plus(timeNs, withinNs) <= reachedNs) {
            context.late(row, timeNs);
            return;
        }
        long key = hit(table, row);
        if (key == 0) {
            onRowOfOtherKey(row, timeNs);
        } else {
            onRowOf(key, row, timeNs, false);
        }
    }

    @PerStep(inlined = false)
    void onRowOfOtherKey(FlatRow row, long timeNs) {
        boolean isQuiet = hasQuietKeys && find(table, row) == 0;
        long closedNs = isQuiet && (quiet.hasLater(timeNs) || context.isEarly()) ? quiet.lastNs(row) : NO_TIME;
        if (timeNs < closedNs) {
            context.late(row, timeNs);
        } else if (!isQuiet || beginsSearch(row, timeNs)) {
            onRowOfInsertedKey(row, timeNs, isQuiet, closedNs);
        }
    }

    /** For a row of a quiet key. If not, the row has been dealt with. */
    @PerStep
    boolean beginsSearch(FlatRow row, long timeNs) {
        rows.open(StateStore.NONE);
        matcher.beginRow();
        try {
            if (!matcher.passesOver(row, timeNs)) {
                return true;
            }
            if (timeNs != NO_TIME && !context.isEarly()) {
                if (timeNs > Durations.plus(reachedNs, MAX_QUIET_LEAD_NS)) {
                    return true;
                }
                quiet.note(row, timeNs);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
        }
        return false;
    }

    @PerStep(inlined = false)
    void onRowOfInsertedKey(FlatRow row, long timeNs, boolean wasQuiet, long closedNs) {
        int keysBefore = table.size();
        long key;
        try {
            key = findOrInsert(table, row);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        if (wasQuiet) {
            putTime(key + CLOSED, closedNs);
        }
        if (!onRowOf(key, row, timeNs, wasQuiet) && table.size() > keysBefore) {
            table.removeId(shape().keys().idAt(key));
        }
    }

    /** Returns whether the row was taken. The matcher may have begun it already, and then doesn't ask its conditions again. */
    @PerStep(inlined = false)
    boolean onRowOf(long key, FlatRow row, long timeNs, boolean isBegun) {
        if (timeNs < timeAt(key + CLOSED)) {
            context.late(row, timeNs);
            return false;
        }
        rows.open(Memory.getLong(key + BLOCK));
        boolean hadRows = rows.block != StateStore.NONE;
        boolean isFarAhead =
                context.isEarly() && timeNs >= Durations.plus(Math.max(reachedNs, timeAt(key + CLOSED)), leadNs);
        if (isFarAhead && hadRows && timeAt(key + LAST) <= timeAt(key + CLOSED)) {
            setAside(row, timeNs);
            return false;
        }
        if (hadRows && moveTo(key, timeNs) && !isFarAhead) {
            // Those searches are over even if the row turns out bad.
            putTime(key + CLOSED, timeNs);
        }
        if (!isBegun) {
            matcher.beginRow();
        }
        boolean wasIdle = !rows.hasUndecided();
        boolean isTaken = matcher.take(row, timeNs);
        Memory.putLong(key + BLOCK, rows.block);
        if (!isTaken) {
            return false;
        }
        boolean goesBack = timeNs < timeAt(key + LAST);
        putTime(key + LAST, timeNs);
        if (timeNs != NO_TIME && (!context.isEarly() || (!isFarAhead && (hadRows || rows.block != StateStore.NONE)))) {
            putTime(key + CLOSED, timeNs);
        }
        if (goesBack
                || (wasIdle && rows.hasUndecided())
                || (Memory.getLong(key + TIMER) == StateStore.NONE && keptNs != END_OF_TIME)) {
            bringTimerForward(key);
        }
        return true;
    }

    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        reachedNs = Operator.reachedNs(reachedNs, watermarkNs, silenceNs);
        if (timers.isDue(reachedNs)) {
            fireTimers();
        }
        if (hasQuietKeys) {
            quiet.advanceTo(reachedNs);
        }
        if (passesWatermarks) {
            long holdNs = matcher.holds.earliestNs();
            holdsWatermark = holdNs != END_OF_TIME;
            if (holdsResults()) {
                next.onWatermark(Math.min(holdNs, Operator.reachedNs(NO_TIME, watermarkNs, silenceNs)), 0);
            } else {
                next.onWatermark(watermarkNs, silenceNs);
            }
        }
    }

    @Override
    public final long nextResultNs() {
        return timers.nextTimeNs();
    }

    @Override
    public final boolean holdsResults() {
        return holdsWatermark || nextResultNs() != END_OF_TIME;
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        timers.persist(fields);
        quiet.persist(fields);
        matcher.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE.with("reached", reachedNs);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        reachedNs = step.number("reached");
    }

    /** A quiet key is given like any other that keeps no rows, and is loaded as one. */
    @Override
    public final Stream<Entry> entries(long namespace) {
        return Stream.concat(
                keyedValues().entries(),
                quiet.times(reachedNs)
                        .filter(key -> find(table, key.getKey()) == 0)
                        .map(key -> new Entry(key.getKey(), valuesOfQuietKey(key.getValue()))));
    }

    @Override
    public final @Nullable StateValues find(long namespace, FlatRow key) {
        StateValues own = keyedValues().find(key);
        long lastNs = quiet.lastNs(key);
        return own != null || quiet.isOver(lastNs, reachedNs) ? own : valuesOfQuietKey(lastNs);
    }

    @Override
    public final KeyedValues keyedValues() {
        StateCodec time = StateCodec.of(
                address -> store.getLong(address) ^ NO_TIME,
                (value, address, key) -> store.putLong(address, (Long) value ^ NO_TIME));
        StateStruct struct = new StateStruct(store)
                .field("lastRow", LAST, time)
                .field("closed", CLOSED, time)
                .readOnly("matching", key -> blockOf(key) == StateStore.NONE ? null : matcher.values(blockOf(key)))
                .derived(StateValues.RESULTS, key -> matcher.partialMatches(blockOf(key)))
                .onLoad((values, address, key) -> {
                    rows.open(StateStore.NONE);
                    if (values.get("matching") instanceof StateValues matching) {
                        matcher.load(matching);
                    }
                    store.putLong(key + BLOCK, rows.block);
                    bringTimerForward(store.writePointer(key, VALUE_BYTES));
                });
        return new KeyedValues(keying, access(shape().keys(), table), struct);
    }

    /** Does to the open key what the time of its next row does. After a row that was dated far ahead, the key begins anew. Returns whether that ended anything. */
    final boolean moveTo(long key, long timeNs) {
        long lastNs = timeAt(key + LAST);
        if (timeNs < lastNs || (keptNs != END_OF_TIME && timeNs >= Durations.plus(lastNs, keptNs))) {
            matcher.forget();
        } else if (rows.hasUndecided() && matcher.deadlineNs() <= timeNs) {
            matcher.endSearchesBy(timeNs);
        } else {
            return false;
        }
        return true;
    }

    /** Leaves out a row whose wrong clock would end what its key's trusted rows have begun. */
    final void setAside(FlatRow row, long timeNs) {
        if (context.mustNotBeLate()) {
            context.reject(
                    row,
                    new BadRowException(
                            "its time, " + Instant.ofEpochSecond(0, timeNs)
                                    + ", is far ahead of the rows after it, so it has no place in its key's pattern: correct it, or sort the file by time"));
        } else {
            context.late(row, timeNs);
        }
    }

    /** Sees that the open key's timer is set for no later than it needs. */
    final void bringTimerForward(long key) {
        long timer = Memory.getLong(key + TIMER);
        long dueNs = dueNs(key);
        if (timer == StateStore.NONE ? dueNs != END_OF_TIME || rows.hasUndecided() : timers.timeNs(timer) > dueNs) {
            setTimer(key, dueNs);
        }
    }

    /** Fires each timer at its true time and order, so that results come the same way however keys are shared out. */
    final void fireTimers() {
        while (timers.isDue(reachedNs)) {
            long key = table.findIdToWrite((int) timers.nextPayload());
            rows.open(Memory.getLong(key + BLOCK));
            long dueNs = dueNs(key);
            if (!rows.hasUndecided() && (reachedNs == END_OF_TIME || dueNs == END_OF_TIME)) {
                cancelTimer(key);
            } else if (dueNs != timers.nextTimeNs() || order() != timers.nextOrder()) {
                setTimer(key, dueNs);
            } else {
                fire(key, dueNs);
            }
        }
    }

    private void fire(long key, long dueNs) {
        if (rows.hasUndecided()) {
            context.firing(dueNs, order());
        }
        if (rows.hasUndecided() && matcher.deadlineNs() <= dueNs) {
            matcher.endSearchesBy(dueNs);
            Memory.putLong(key + BLOCK, rows.block);
            putTime(key + CLOSED, Math.max(dueNs, timeAt(key + CLOSED)));
            setTimer(key, dueNs(key));
        } else {
            matcher.forget();
            cancelTimer(key);
            table.removeId(shape().keys().idAt(key));
        }
    }

    private long dueNs(long key) {
        if (hasQuietKeys && !rows.hasUndecided()) {
            // Its timer then comes in order with those of the searches, which the queue takes in constant time.
            return Durations.plus(Math.max(timeAt(key + LAST), timeAt(key + CLOSED)), withinNs);
        }
        long forgottenNs = keptNs == END_OF_TIME ? END_OF_TIME : Durations.plus(timeAt(key + LAST), keptNs);
        return rows.hasUndecided() ? Math.min(matcher.deadlineNs(), forgottenNs) : forgottenNs;
    }

    private long order() {
        return rows.hasUndecided() ? rows.word(rows.front, KeptRows.ORDER) : 0;
    }

    private void setTimer(long key, long dueNs) {
        cancelTimer(key);
        Memory.putLong(key + TIMER, timers.add(dueNs, order(), shape().keys().idAt(key)));
    }

    private void cancelTimer(long key) {
        if (Memory.getLong(key + TIMER) != StateStore.NONE) {
            timers.cancel(Memory.getLong(key + TIMER));
            Memory.putLong(key + TIMER, StateStore.NONE);
        }
    }

    private StateValues valuesOfQuietKey(long lastNs) {
        return new StateStruct(store)
                .readOnly("lastRow", unused -> lastNs)
                .readOnly("closed", unused -> lastNs)
                .readOnly("matching", unused -> null)
                .derived(StateValues.RESULTS, unused -> List.of())
                .read(StateStore.NONE);
    }

    private long blockOf(long address) {
        return store.getLong(address + BLOCK);
    }

    static long timeAt(long pointer) {
        return Memory.getLong(pointer) ^ NO_TIME;
    }

    static void putTime(long pointer, long timeNs) {
        Memory.putLong(pointer, timeNs ^ NO_TIME);
    }
}
