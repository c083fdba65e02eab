package io.millrace.operators.internal.join;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.key.BlockChain;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.TimerValues;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Pairs each left row with its key's latest right row at or before its time. A left row waits until the right stream
 * has passed it. A right row stays until a later one supersedes it for every future left row, or its time to live is
 * over.
 *
 * <pre>
 * key                | timeline of right rows |
 * right row header   | chain header | key's address | timer |
 * </pre>
 */
public final class AsOfJoinOperator extends TimedJoinOperator {

    private static final int KEY = BlockChain.HEADER_BYTES;
    private static final int TIMER = KEY + Long.BYTES;

    // A right row's timer fires twice: to drop the rows before it, and then to drop the row itself. The timer's order
    // says which.
    private static final long SUPERSEDE = 0;
    private static final long EXPIRE = 1;

    private final long ttlNs;
    private final StateStore store;
    private final JoinSide left;
    private final JoinSide right;
    private final OffHeapMap keys;
    private final Timeline timeline;
    private final TimerQueue waitingLeft;
    private final TimerQueue rightTimers;
    private final JoinOutput results;

    /** Left rows before this time have been answered. */
    private long answeredNs = NO_TIME;

    public AsOfJoinOperator(
            OperatorContext context, JoinDescriptor pairing, long ttlNs, long latenessNs, Operator next) {
        super(context, latenessNs, 0, next);
        this.ttlNs = ttlNs;
        this.store = context.store();
        this.left = new JoinSide(context, pairing.left(), 0);
        this.right = new JoinSide(context, pairing.right(), TIMER + Long.BYTES);
        this.keys = right.keys.newMap(store, Timeline.HOLDER_BYTES);
        this.timeline = new Timeline(store);
        this.waitingLeft = new TimerQueue(store);
        this.rightTimers = new TimerQueue(store);
        this.results = new JoinOutput(context, pairing, next);
    }

    @Override
    void onLeft(FlatRow row, long timeNs) {
        if (timeNs < answeredNs) {
            answer(row, timeNs);
            return;
        }
        try {
            waitingLeft.add(timeNs, context.rowNumber(), left.keep(row));
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @Override
    void onRight(FlatRow row, long timeNs) {
        if (!right.canMatch(row)) {
            return;
        }
        try {
            long key = right.keys.findOrInsert(keys, row);
            long block = right.keep(row);
            store.putLong(block + KEY, key);
            store.putLong(block + TIMER, rightTimers.add(timeNs, SUPERSEDE, block));
            timeline.add(key, block, timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
        }
    }

    @Override
    void onRightClosed(long rightClosedNs) {
        answeredNs = Math.max(answeredNs, rightClosedNs);
        while (waitingLeft.isDueBefore(answeredNs)) {
            long block = waitingLeft.nextPayload();
            long timeNs = waitingLeft.nextTimeNs();
            context.firing(timeNs, waitingLeft.nextOrder());
            waitingLeft.removeNext();
            answer(left.row(block), timeNs);
            store.free(block);
        }
    }

    @Override
    void onClosed() {
        onRightClosed(closedNs); // The join is ahead of its right stream while that is idle.
        while (rightTimers.isDueBefore(closedNs)) {
            long block = rightTimers.nextPayload();
            long key = store.getLong(block + KEY);
            if (rightTimers.nextOrder() == EXPIRE) {
                drop(key, block);
                continue;
            }
            rightTimers.removeNext();
            store.putLong(
                    block + TIMER,
                    rightTimers.add(Durations.plus(timeline.chain().startNs(block), ttlNs), EXPIRE, block));
            while (timeline.chain().previous(block) != StateStore.NONE) {
                drop(key, timeline.chain().previous(block));
            }
        }
    }

    @Override
    public boolean holdsResults() {
        return !waitingLeft.isEmpty();
    }

    @Override
    public long nextResultNs() {
        return Durations.plus(waitingLeft.nextTimeNs(), latenessNs + 1);
    }

    @Override
    public void persist(SavedFields fields) {
        super.persist(fields);
        keys.persist(fields);
        waitingLeft.persist(fields);
        rightTimers.persist(fields);
        answeredNs = fields.keep(answeredNs);
    }

    @Override
    public StateValues stepValues() {
        return super.stepValues().with("answered", answeredNs).withLazy("waiting", this::waiting);
    }

    @Override
    public void loadStep(StateValues step, Predicate<FlatRow> share) {
        super.loadStep(step, share);
        answeredNs = step.number("answered");
        UnaryOperator<FlatRow> widener = left.widener();
        for (StateValues waiting : step.list("waiting")) {
            FlatRow row = widener.apply(waiting.row("row"));
            if (share.test(row)) {
                TimerValues.load(waitingLeft, waiting, left.keep(row));
            }
        }
    }

    @Override
    public KeyedValues keyedValues() {
        StateStruct header = new StateStruct(store).keyAddress(KEY).timer("timer", TIMER, rightTimers);
        return new KeyedValues(
                left.keying,
                KeyAccess.of(left.keys, keys),
                new StateStruct(store).field("right", 0, right.timeline(timeline, header)));
    }

    /**
     * The waiting left rows, in order of arrival. They are not stored by key, since their keys may have no right row.
     */
    private List<StateValues> waiting() {
        List<StateValues> rows = new ArrayList<>();
        waitingLeft.forEach((timer, block) ->
                rows.add(TimerValues.read(waitingLeft, timer).withLazy("row", () -> left.viewOf(block))));
        rows.sort(Comparator.comparingLong(row -> row.number("order")));
        return rows;
    }

    private void answer(FlatRow row, long timeNs) {
        long key = left.find(keys, row);
        long block = key == StateStore.NONE ? StateStore.NONE : timeline.lastBy(key, timeNs);
        // Judged by the two rows' times, so that the answer doesn't depend on when the right row happens to be freed.
        boolean alive = block != StateStore.NONE
                && (ttlNs == StateTtl.FOREVER_NS
                        || timeNs <= Durations.plus(timeline.chain().startNs(block), ttlNs));
        results.emit(row, alive ? right.row(block) : null, timeNs);
    }

    private void drop(long key, long block) {
        rightTimers.cancel(store.getLong(block + TIMER));
        timeline.remove(key, block);
        if (timeline.isEmpty(key)) {
            keys.removeAt(key);
        }
    }
}
