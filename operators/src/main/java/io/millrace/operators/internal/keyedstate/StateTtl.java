package io.millrace.operators.internal.keyedstate;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.StateMap;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.LongArrayList;

/**
 * The time to live of a map's keys, if they have one. A key's timer is not moved for each row: one that comes due early is set again. One thread owns it.
 *
 * <pre>
 * value   | the operator's own bytes | time of the last use | timer |      the last two only with a time to live
 * </pre>
 */
public final class StateTtl implements Persistent {
    /** A time to live that never ends. */
    public static final long FOREVER_NS = Long.MAX_VALUE;

    /** A last use that is ahead of a later row by the time to live plus this much is taken for a wrong timestamp. */
    private static final long MAX_SKEW_NS = TimeUnit.DAYS.toNanos(1);

    private final OperatorContext context;
    private final StateStore store;
    private final StateMap keys;
    private final TimerQueue timers;
    private final long ttlNs;
    private final int lastUseOffset;
    private final int timerOffset;
    private final Owner owner;
    private final int expiringBytes;

    /** Holds an expired value until the row that expired it has been accepted, so that a bad row can restore it. */
    private final long aside;

    private boolean holdsAside;
    private long reachedNs = Operator.NO_TIME;

    /** The operator whose values the table holds. */
    @FunctionalInterface
    public interface Owner {
        /** Resets a key's value to empty, and returns whether the key can be removed because nothing refers to it. */
        boolean forget(long key);
    }

    /**
     * Each value of the map has the operator's {@code ownBytes}, and then {@link #bytesFor} more. The last {@code
     * keptBytes} of the operator's outlive the time to live. Its other bytes must be movable, and empty when zeroed.
     */
    public StateTtl(OperatorContext context, StateMap keys, int keptBytes, int ownBytes, long ttlNs, Owner owner) {
        this.context = context;
        this.store = keys.store();
        this.keys = keys;
        this.expiringBytes = ownBytes - keptBytes;
        this.aside = ttlNs == FOREVER_NS ? StateStore.NONE : store.allocate(ownBytes);
        this.ttlNs = ttlNs;
        this.owner = owner;
        this.lastUseOffset = ownBytes;
        this.timerOffset = ownBytes + Long.BYTES;
        this.timers = new TimerQueue(store);
    }

    public static int bytesFor(long ttlNs) {
        return ttlNs == FOREVER_NS ? 0 : 2 * Long.BYTES;
    }

    /**
     * Empties a row's key if the row or the watermark is past its time to live. The watermark alone is not enough,
     * since it arrives after the row. An early row's time is not trusted. Call {@link #use}, {@link #remove} or {@link
     * #revive} next.
     */
    public void setAsideIfExpired(long key, long timeNs) {
        if (hasTimer(key)
                && Math.max(timeNs, reachedNs) > lastAliveNs(key)
                && (reachedNs > lastAliveNs(key) || !context.isEarly())) {
            store.copy(key, aside, expiringBytes);
            store.zero(key, expiringBytes);
            holdsAside = true;
        }
    }

    /** Undoes {@link #setAsideIfExpired} for a row that turned out bad, and says whether that brought a value back. */
    public boolean revive(long key) {
        if (!holdsAside) {
            return false;
        }
        holdsAside = false;
        owner.forget(key);
        store.copy(aside, key, expiringBytes);
        store.zero(aside, expiringBytes);
        return true;
    }

    /** Restores a key to its state before a row that turned out bad. A key that was new or empty is removed. */
    public void takeBack(long key, boolean wasEmpty) {
        if (!revive(key) && wasEmpty) {
            owner.forget(key);
            remove(key);
        }
    }

    /** Restarts the key's time to live from this time. */
    public void use(long key, long timeNs) {
        if (dropAside()
                || (hasTimer(key)
                        && store.getLong(key + lastUseOffset) > Durations.plus(timeNs, ttlNs + MAX_SKEW_NS))) {
            cancelTimer(key);
        }
        if (hasTimer(key)) {
            store.putLong(key + lastUseOffset, Math.max(store.getLong(key + lastUseOffset), timeNs));
        } else if (ttlNs != FOREVER_NS) {
            store.putLong(key + lastUseOffset, timeNs);
            store.putLong(key + timerOffset, timers.add(lastAliveNs(key), 0, keys.handleOf(key)));
        }
    }

    /** Removes a key whose value points at nothing. */
    public void remove(long key) {
        dropAside();
        if (hasTimer(key)) {
            cancelTimer(key);
        }
        keys.removeAt(key);
    }

    /** Forgets every key, whatever its time. Nothing else may refer to one. */
    public void forgetAll() {
        // A removal may move other keys, but keeps their handles.
        LongArrayList handles = new LongArrayList();
        for (long key = keys.first(); key != StateStore.NONE; key = keys.next(key)) {
            handles.addLong(keys.handleOf(key));
        }
        handles.forEachOrderedLong(handle -> {
            owner.forget(keys.addressOf(handle));
            remove(keys.addressOf(handle));
        });
    }

    /** Empties one key, which something else still refers to, if its time to live ended before this. */
    public void expireBefore(long key, long timeNs) {
        if (hasTimer(key) && lastAliveNs(key) < timeNs) {
            cancelTimer(key);
            owner.forget(key);
        }
    }

    /**
     * Forgets the keys whose time to live ended before this. At the end of time they stay, since the whole store is
     * about to be freed.
     */
    public void expireBefore(long timeNs) {
        reachedNs = timeNs == Operator.END_OF_TIME ? reachedNs : Math.max(reachedNs, timeNs);
        while (timers.nextTimeNs() < timeNs && timeNs != Operator.END_OF_TIME) {
            long key = keys.addressOf(timers.nextPayload());
            if (lastAliveNs(key) >= timeNs) {
                timers.reschedule(timers.nextHandle(), lastAliveNs(key));
                continue;
            }
            cancelTimer(key);
            if (owner.forget(key)) {
                keys.removeAt(key);
            }
        }
    }

    public void onWatermark(long watermarkNs, long silenceNs) {
        expireBefore(Operator.reachedNs(Operator.NO_TIME, watermarkNs, silenceNs));
    }

    @Override
    public void persist(SavedFields fields) {
        timers.persist(fields);
        reachedNs = fields.keep(reachedNs);
    }

    /** Adds each key's last use, which is null with no time to live, to the struct of the operator's bytes. */
    public StateStruct addTo(StateStruct own) {
        StateCodec lastUse = StateCodec.of(
                key -> hasTimer(key) ? store.getLong(key + lastUseOffset) : null,
                (timeNs, key, same) -> use(key, (Long) timeNs));
        return own.field("lastUse", 0, lastUse);
    }

    public StateValues stepValues() {
        return StateValues.NONE.with("expiredBefore", reachedNs);
    }

    public void loadStep(StateValues step) {
        reachedNs = step.number("expiredBefore");
    }

    private boolean dropAside() {
        if (!holdsAside) {
            return false;
        }
        holdsAside = false;
        owner.forget(aside);
        store.zero(aside, expiringBytes);
        return true;
    }

    private boolean hasTimer(long key) {
        return ttlNs != FOREVER_NS && store.getLong(key + timerOffset) != StateStore.NONE;
    }

    private void cancelTimer(long key) {
        timers.cancel(store.getLong(key + timerOffset));
        store.putLong(key + timerOffset, StateStore.NONE);
    }

    private long lastAliveNs(long key) {
        return Durations.plus(store.getLong(key + lastUseOffset), ttlNs);
    }
}
