package io.millrace.operators.internal.window;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.aggregate.Grouping;
import io.millrace.operators.internal.descriptor.WindowGrid;
import io.millrace.operators.internal.key.BlockChain;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;
import java.util.function.Predicate;

/**
 * Aggregates sessions. Each key has a {@link BlockChain} of them, and each has a timer. A row that extends a session leaves its timer alone: one
 * that comes due early is set again.
 *
 * <pre>
 * session   | chain header | end | number of its first row | timer | key's address | aggregates |
 * </pre>
 */
public final class SessionAggregate implements Operator, SingleKeyMap {
    private static final int END = BlockChain.HEADER_BYTES;
    private static final int FIRST_ROW = END + Long.BYTES;
    private static final int TIMER = FIRST_ROW + Long.BYTES;
    private static final int KEY = TIMER + Long.BYTES;
    private static final int AGGREGATES = KEY + Long.BYTES;

    private final OperatorContext context;
    private final Operator next;
    private final long gapNs;
    private final long latenessNs;
    private final WindowGroups groups;
    private final StateStore store;
    private final BlockChain chain;
    private final OffHeapMap keys;
    private final TimerQueue timers;

    /** The watermark minus the lateness: rows before it are late, and sessions that end by it have fired. */
    private long closedNs = NO_TIME;

    public SessionAggregate(OperatorContext context, long gapNs, long latenessNs, Grouping grouping, Operator next) {
        this.context = context;
        this.next = next;
        this.gapNs = gapNs;
        this.latenessNs = latenessNs;
        this.groups = new WindowGroups(context, grouping, false);
        this.store = groups.store;
        this.chain = new BlockChain(store, 1);
        this.keys = groups.keys.newMap(store, BlockChain.holderBytes(1));
        this.timers = new TimerQueue(store);
    }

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
            FlatRow values = groups.valuesOf(row);
            if (values != null) {
                add(groups.keys.findOrInsert(keys, values), values, timeNs);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
        }
    }

    /** The watermark is held back by the lateness, so that no result is behind it. */
    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        long heldBackNs = Operator.heldBackNs(watermarkNs, latenessNs);
        closedNs = Operator.reachedNs(closedNs, heldBackNs, silenceNs);
        while (timers.isDue(closedNs)) {
            long session = timers.nextPayload();
            if (timers.nextTimeNs() < endNs(session)) {
                timers.reschedule(timers.nextHandle(), endNs(session));
            } else {
                fire(session);
            }
        }
        Operator.passOn(next, heldBackNs, silenceNs, !timers.isEmpty());
    }

    @Override
    public long timerLagNs() {
        return latenessNs;
    }

    @Override
    public long watermarkLagNs() {
        return latenessNs;
    }

    @Override
    public long nextResultNs() {
        return Durations.plus(timers.nextTimeNs(), latenessNs);
    }

    @Override
    public void persist(SavedFields fields) {
        keys.persist(fields);
        timers.persist(fields);
        groups.aggregator.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public StateValues stepValues() {
        return StateValues.NONE.with("closed", closedNs);
    }

    @Override
    public void loadStep(StateValues step, Predicate<FlatRow> share) {
        closedNs = step.number("closed");
    }

    @Override
    public KeyedValues keyedValues() {
        StateStruct session = new StateStruct(store)
                .word("end", END)
                .word("firstRow", FIRST_ROW)
                .timer("timer", TIMER, timers)
                .keyAddress(KEY)
                .field("aggregates", AGGREGATES, groups.aggregator.struct());
        return new KeyedValues(
                groups.keying,
                KeyAccess.of(groups.keys, keys),
                new StateStruct(store)
                        .field("sessions", 0, StateCodecs.chain(chain, values -> newSession(), session))
                        .derived(StateValues.RESULTS, this::results));
    }

    private List<FlatRow> results(long key) {
        return StateCodecs.addresses(chain.first(key), session -> chain.after(key, session))
                .mapToObj(session -> groups.result(
                                keys, key, session + AGGREGATES, chain.startNs(session), endNs(session))
                        .copy())
                .toList();
    }

    /** A row reaches one gap ahead and sessions are at least that long, so it touches at most two. */
    private void add(long key, FlatRow values, long timeNs) {
        long later = chain.lastBefore(key, 0, timeNs + gapNs);
        if (!reachesPast(later, timeNs)) {
            long session = newSession();
            try {
                groups.add(values, timeNs, session + AGGREGATES);
            } catch (RuntimeException refused) {
                store.free(session);
                if (chain.isEmpty(key)) {
                    keys.removeAt(key);
                }
                throw refused;
            }
            link(key, later, session, timeNs, timeNs + gapNs, context.rowNumber());
        } else if (reachesPast(chain.previous(later), timeNs)) {
            bridge(key, chain.previous(later), later, values, timeNs);
        } else {
            groups.add(values, timeNs, later + AGGREGATES);
            chain.moveStart(later, Math.min(chain.startNs(later), timeNs));
            store.putLong(later + END, Math.max(endNs(later), timeNs + gapNs));
        }
    }

    /** Merges into a new session, so that a row that overflows a sum leaves the two as they were. */
    private void bridge(long key, long earlier, long later, FlatRow values, long timeNs) {
        long merged = newSession();
        try {
            groups.aggregator.mergeBounded(merged + AGGREGATES, earlier + AGGREGATES);
            groups.aggregator.mergeBounded(merged + AGGREGATES, later + AGGREGATES);
            groups.add(values, timeNs, merged + AGGREGATES);
        } catch (RuntimeException refused) {
            groups.aggregator.release(merged + AGGREGATES);
            store.free(merged);
            throw refused;
        }
        groups.aggregator.absorbGrowing(merged + AGGREGATES, earlier + AGGREGATES);
        groups.aggregator.absorbGrowing(merged + AGGREGATES, later + AGGREGATES);
        link(
                key,
                later,
                merged,
                chain.startNs(earlier),
                endNs(later),
                Math.min(store.getLong(earlier + FIRST_ROW), store.getLong(later + FIRST_ROW)));
        remove(key, earlier);
        remove(key, later);
    }

    private long newSession() {
        return store.allocate(AGGREGATES + groups.aggregator.sizeBytes());
    }

    private void link(long key, long previous, long session, long startNs, long endNs, long firstRow) {
        chain.insert(key, previous, session, startNs);
        store.putLong(session + END, endNs);
        store.putLong(session + FIRST_ROW, firstRow);
        store.putLong(session + KEY, key);
        store.putLong(session + TIMER, timers.add(endNs, firstRow, session));
    }

    private void fire(long session) {
        long key = store.getLong(session + KEY);
        context.firing(endNs(session), store.getLong(session + FIRST_ROW));
        groups.emit(keys, key, session + AGGREGATES, chain.startNs(session), endNs(session), next);
        remove(key, session);
        if (chain.isEmpty(key)) {
            keys.removeAt(key);
        }
    }

    private void remove(long key, long session) {
        timers.cancel(store.getLong(session + TIMER));
        groups.aggregator.release(session + AGGREGATES);
        chain.remove(key, session);
    }

    private boolean reachesPast(long session, long timeNs) {
        return session != StateStore.NONE && endNs(session) > timeNs;
    }

    private long endNs(long session) {
        return store.getLong(session + END);
    }
}
