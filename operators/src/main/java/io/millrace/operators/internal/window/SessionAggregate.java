package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Aggregator;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.codegen.Subclass;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.operators.internal.keyedstate.SlotList;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Memory;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.KeyTable;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Aggregates sessions. Each key has a {@link SlotList} of them, so its newest lies in its slot, and {@link SessionEnds} says when to look at its first.
 *
 * <pre>
 * session   | end | aggregates | start | number of its first row |
 * </pre>
 */
public abstract class SessionAggregate extends WindowStep implements SingleKeyMap {
    private static final int AGGREGATES = Long.BYTES;

    private final long gapNs;
    private final long latenessNs;
    private final boolean isPartition;
    private final KeyTable table;
    private final SlotList sessions;
    private final SessionEnds ends;
    private final FirstRowSorter order;

    /** The watermark minus the lateness: rows before it are late, and sessions that end by it have fired. */
    private long closedNs = NO_TIME;

    /** {@code start} and {@code firstRow} are offsets in a session. */
    record Shape(GroupLayout groups, int start, int firstRow, int sessionBytes) implements StepCompiler.Shape {
        @Override
        public void writeMethods(Subclass subclass) {
            Bounds.writeMethods(subclass, groups);
            groups.keys().implementHit(subclass, "hit", !groups.aggregates().isPure());
        }
    }

    SessionAggregate(OperatorContext context, SessionSpec spec, Aggregator aggregator, Edge next) {
        super(context, spec.grouping(), aggregator, next);
        this.gapNs = spec.gapNs();
        this.latenessNs = spec.latenessNs();
        this.isPartition = context.isPartition();
        this.table = groups().keys().newTable(store);
        this.sessions = new SlotList(store, shape().sessionBytes());
        this.ends = new SessionEnds(store);
        this.order = new FirstRowSorter(store);
    }

    public static Operator of(OperatorContext context, SessionSpec spec, Edge next) {
        Grouping grouping = spec.grouping();
        Aggregator aggregator = Aggregator.inSlots(context, grouping, grouping.output());
        int start = AGGREGATES + aggregator.sizeBytes();
        int sessionBytes = start + 2 * Long.BYTES;
        Shape shape = new Shape(
                layoutOf(grouping, aggregator, AGGREGATES, SlotList.bytesFor(sessionBytes)),
                start,
                start + Long.BYTES,
                sessionBytes);
        return context.compiler()
                .newInstance(MethodHandles.lookup(), SessionAggregate.class, shape, context, spec, aggregator, next);
    }

    abstract Shape shape();

    @PerStep
    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
            return;
        }
        try {
            if (timeNs + gapNs < timeNs) {
                throw WindowGrid.outOfRange(timeNs);
            }
            FlatRow values = valuesOf(row);
            if (values == null) {
                return;
            }
            long key = hit(table, values);
            if (key != 0 && isInNewest(key, timeNs)) {
                addToNewest(key, values, timeNs);
            } else {
                addToAnyKey(values, timeNs);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
        }
    }

    /** The watermark is held back by the lateness, so that no result is behind it. */
    @PerStep
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        long heldBackNs = latenessNs == 0 ? watermarkNs : Operator.heldBackNs(watermarkNs, latenessNs);
        closedNs =
                silenceNs == 0 ? Math.max(closedNs, heldBackNs) : Operator.reachedNs(closedNs, heldBackNs, silenceNs);
        if (ends.nextNs() <= closedNs) {
            fireDue();
        }
        passOn(heldBackNs, silenceNs, silenceNs != 0 && table.size() > 0);
    }

    @Override
    public final long timerLagNs() {
        return latenessNs;
    }

    @Override
    public final long watermarkLagNs() {
        return latenessNs;
    }

    @Override
    public final long nextResultNs() {
        return Durations.plus(ends.nextNs(), latenessNs);
    }

    @Override
    public final void persist(SavedFields fields) {
        table.persist(fields);
        ends.persist(fields);
        aggregator.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public final StateValues stepValues() {
        return StateValues.NONE.with("closed", closedNs);
    }

    @Override
    public final void loadStep(StateValues step, Predicate<FlatRow> share) {
        closedNs = step.number("closed");
    }

    @Override
    public final KeyedValues keyedValues() {
        StateStruct session = new StateStruct(store)
                .word(StateCodecs.START, shape().start())
                .word("end", 0)
                .word("firstRow", shape().firstRow())
                .field("aggregates", AGGREGATES, aggregator.struct());
        return new KeyedValues(
                keying,
                access(groups().keys(), table),
                new StateStruct(store)
                        .field("sessions", 0, sessions.codec(session))
                        .onLoad((values, key, same) -> watchLoaded(key))
                        .derived(StateValues.RESULTS, this::results));
    }

    /** Whether a row lies within the key's newest session. One that is in order needs no look at its start, which may lie in another cache line. */
    @PerStep
    boolean isInNewest(long key, long timeNs) {
        long endNs = Memory.getLong(key);
        return timeNs < endNs && (timeNs + gapNs >= endNs || timeNs >= Memory.getLong(key + shape().start()));
    }

    /** Adds to the newest session of the key that was last looked up. */
    @PerStep
    void addToNewest(long key, FlatRow values, long timeNs) {
        long address = groups().aggregates().isPure() ? StateStore.NONE : table.addressAt(key) + AGGREGATES;
        add(aggregator, values, timeNs, key + AGGREGATES, address);
        long endNs = timeNs + gapNs;
        if (endNs > Memory.getLong(key)) {
            Memory.putLong(key, endNs);
            if (!ends.postpone(groups().keys().idAt(key), endNs, closedNs + gapNs)
                    && SlotList.isSingleAt(key, shape().sessionBytes())) {
                relist(key, endNs);
            }
        }
    }

    @PerStep(inlined = false)
    void relist(long key, long endNs) {
        ends.relist(groups().keys().idAt(key), endNs, closedNs + gapNs);
    }

    /** A bad row leaves no empty key. */
    @PerStep(inlined = false)
    void addToAnyKey(FlatRow values, long timeNs) {
        long key = findOrInsert(table, values);
        if (Memory.getLong(key + shape().firstRow()) == 0) {
            int id = groups().keys().idAt(key);
            long address = groups().aggregates().isPure() ? StateStore.NONE : table.addressAt(key);
            try {
                begin(key, address, values, timeNs);
            } catch (Throwable refused) { // Kotlin and Scala throw checked exceptions undeclared.
                table.removeId(id);
                throw refused;
            }
            ends.addNew(id, timeNs + gapNs, closedNs + gapNs);
        } else if (isInNewest(key, timeNs)) {
            addToNewest(key, values, timeNs);
        } else {
            addToAnySession(key, values, timeNs);
        }
    }

    /** Gives a zeroed session its first row. */
    @PerStep
    void begin(long session, long address, FlatRow values, long timeNs) {
        add(aggregator, values, timeNs, session + AGGREGATES, address + AGGREGATES);
        Memory.putLong(session, timeNs + gapNs);
        Memory.putLong(session + shape().start(), timeNs);
        Memory.putLong(session + shape().firstRow(), context.rowNumber());
    }

    /** A row reaches one gap ahead and sessions are at least that long, so it touches at most two. */
    @PerStep(inlined = false)
    void addToAnySession(long key, FlatRow values, long timeNs) {
        sessions.pointAt(table.addressAt(key));
        int index = sessions.seek(timeNs + 1);
        if (!startsBefore(index, timeNs + gapNs)) {
            long session = sessions.insert(index);
            try {
                begin(sessionAt(session), session, values, timeNs);
            } catch (Throwable refused) {
                sessions.remove(index);
                throw refused;
            }
            if (index == 0 || sessions.size() == 2) {
                ends.setTimer(groups().keys().idAt(key), sessions.timeNs(0));
            }
        } else if (startsBefore(index + 1, timeNs + gapNs)) {
            bridge(index, values, timeNs);
        } else {
            long session = sessions.at(index);
            long at = sessionAt(session);
            add(aggregator, values, timeNs, at + AGGREGATES, session + AGGREGATES);
            Memory.putLong(at, Math.max(Memory.getLong(at), timeNs + gapNs));
            Memory.putLong(at + shape().start(), Math.min(Memory.getLong(at + shape().start()), timeNs));
        }
    }

    @PerStep(inlined = false)
    void fireDue() {
        while (ends.isDue(closedNs)) {
            long endNs = ends.nextNs();
            int id = ends.takeFirst();
            if (ends.isDue(endNs)) {
                fireTies(id, endNs);
            } else if (endsAt(id, endNs)) {
                fireFirst(id, endNs);
            }
        }
    }

    /** Fires the sessions of this key and of all others that are due at the same time, in the order of their first rows. */
    @PerStep(inlined = false)
    void fireTies(int firstId, long endNs) {
        for (int id = firstId; ; id = ends.takeFirst()) {
            if (endsAt(id, endNs)) {
                order.add(Memory.getLong(sessions.pointer(0) + shape().firstRow()), id);
            }
            if (!ends.isDue(endNs)) {
                break;
            }
        }
        for (int i = 0, count = order.sort(); i < count; i++) {
            int id = (int) order.payload(i);
            sessions.pointAt(table.addressOf(id));
            fireFirst(id, endNs);
        }
        order.clear();
    }

    /** Turns to a key that is due. If its first session turns out to end later, the key is made due then. */
    @PerStep
    boolean endsAt(int id, long endNs) {
        sessions.pointAt(table.addressOf(id));
        if (sessions.timeNs(0) == endNs) {
            return true;
        }
        ends.add(id, sessions.timeNs(0), sessions.size() == 1);
        return false;
    }

    /** Fires the first session of the key that was last turned to. */
    @PerStep(inlined = false)
    void fireFirst(int id, long endNs) {
        int newest = sessions.size() - 1;
        long session = sessions.pointer(0);
        long address = groups().aggregates().isPure() ? StateStore.NONE : sessions.at(0) + AGGREGATES;
        if (isPartition) {
            context.firing(endNs, Memory.getLong(session + shape().firstRow()));
        }
        emit(
                table,
                sessions.pointer(newest),
                session + AGGREGATES,
                address,
                Memory.getLong(session + shape().start()),
                endNs);
        if (groups().aggregates().ownsBlocks()) {
            aggregator.release(address);
        }
        if (newest > 0) {
            sessions.removeFirst();
            ends.add(id, sessions.timeNs(0), newest == 1);
        } else {
            table.removeId(id);
            if (table.size() == 0) {
                ends.free();
            }
        }
    }

    /** Where to read and write the session at this address. */
    @PerStep
    long sessionAt(long address) {
        return store.writePointer(address, shape().sessionBytes());
    }

    /** Joins a session and the next. They merge into a third, so that a row that overflows a sum leaves the two as they were. */
    private void bridge(int index, FlatRow values, long timeNs) {
        long earlier = sessions.at(index);
        long later = sessions.at(index + 1);
        long merged = store.allocate(aggregator.sizeBytes());
        try {
            aggregator.mergeBounded(merged, earlier + AGGREGATES);
            aggregator.mergeBounded(merged, later + AGGREGATES);
            add(aggregator, values, timeNs, store.writePointer(merged, aggregator.sizeBytes()), merged);
        } catch (Throwable refused) {
            aggregator.release(merged);
            store.free(merged);
            throw refused;
        }
        aggregator.absorbGrowing(merged, earlier + AGGREGATES);
        aggregator.absorbGrowing(merged, later + AGGREGATES);
        aggregator.release(earlier + AGGREGATES);
        aggregator.release(later + AGGREGATES);
        store.copy(merged, later + AGGREGATES, aggregator.sizeBytes());
        store.free(merged);
        int firstRow = shape().firstRow();
        store.putLong(later + shape().start(), store.getLong(earlier + shape().start()));
        store.putLong(later + firstRow, Math.min(store.getLong(earlier + firstRow), store.getLong(later + firstRow)));
        sessions.remove(index);
    }

    private boolean startsBefore(int index, long timeNs) {
        return index < sessions.size() && store.getLong(sessions.at(index) + shape().start()) < timeNs;
    }

    private void watchLoaded(long key) {
        int id = (int) table.handleOf(key);
        ends.makeRoom(id);
        ends.add(id, sessions.timeNs(0), sessions.size() == 1);
    }

    private List<FlatRow> results(long key) {
        sessions.pointAt(key);
        return IntStream.range(0, sessions.size())
                .mapToLong(sessions::at)
                .mapToObj(session -> resultOf(
                                table,
                                pointerTo(key),
                                sessionAt(session) + AGGREGATES,
                                session + AGGREGATES,
                                store.getLong(session + shape().start()),
                                store.getLong(session))
                        .copy())
                .toList();
    }
}
