package io.millrace.operators.internal.join;

import io.millrace.operators.PairPredicate;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowBuffer;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.key.BlockChain;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.TimerValues;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.function.Supplier;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.LongArrayList;

/**
 * Pairs rows of equal key whose times lie within bounds of each other. Each row waits, on its key's {@link Timeline}, until no row that could
 * match it can come any more.
 *
 * <pre>
 * key          | left timeline | right timeline |
 * row header   | chain header | key's address | status |
 * </pre>
 */
public final class IntervalJoinOperator extends TimedJoinOperator {
    private static final int RIGHT_TIMELINE = Timeline.HOLDER_BYTES;
    private static final int KEY = BlockChain.HEADER_BYTES;
    private static final int STATUS = KEY + Long.BYTES;
    private static final long UNMATCHED_LEFT = 0;
    private static final long MATCHED_LEFT = 1;
    private static final long RIGHT = 2;

    /**
     * A right row matches if its time minus the left row's is from {@code fromNs} to {@code toNs}, and the condition
     * holds.
     */
    public record Bounds(long fromNs, long toNs, PairPredicate condition) {}

    private final Bounds bounds;
    private final Operator next;
    private final StateStore store;
    private final JoinSide left;
    private final JoinSide right;
    private final OffHeapMap keys;
    private final Timeline timeline;
    private final TimerQueue lastChances;
    private final JoinOutput results;
    private final boolean keepsUnmatched;

    // A row's matches are buffered until all are computed, so that a bad row emits none.
    private final RowBuffer matches;
    private final LongArrayList matchedBlocks = new LongArrayList();

    public IntervalJoinOperator(
            OperatorContext context, JoinDescriptor pairing, Bounds bounds, long latenessNs, Operator next) {
        super(context, latenessNs, Math.max(bounds.toNs(), 0), next);
        this.bounds =
                new Bounds(bounds.fromNs(), bounds.toNs(), context.callable(PairPredicate.class, bounds.condition()));
        this.next = next;
        this.store = context.store();
        this.left = new JoinSide(context, pairing.left(), STATUS + Long.BYTES);
        this.right = new JoinSide(context, pairing.right(), STATUS + Long.BYTES);
        this.keys = left.keys.newMap(store, 2 * Timeline.HOLDER_BYTES);
        this.timeline = new Timeline(store);
        this.lastChances = new TimerQueue(store);
        this.results = new JoinOutput(context, pairing, next);
        this.keepsUnmatched = pairing.keepsUnmatched();
        this.matches = new RowBuffer(context.newRow(pairing.output()));
    }

    @Override
    void onLeft(FlatRow row, long timeNs) {
        long lastChanceNs = Durations.plus(timeNs, bounds.toNs());
        boolean waits = lastChanceNs >= closedNs && left.canMatch(row);
        try {
            match(row, timeNs, true, Durations.plus(timeNs, bounds.fromNs()), lastChanceNs);
            if (waits) {
                keep(left, row, timeNs, lastChanceNs, matchedBlocks.isEmpty() ? UNMATCHED_LEFT : MATCHED_LEFT);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        matches.sendTo(next);
        if (!waits && matchedBlocks.isEmpty()) {
            results.emit(row, null, timeNs);
        }
    }

    @Override
    void onRight(FlatRow row, long timeNs) {
        long lastChanceNs = Durations.plus(timeNs, -bounds.fromNs());
        try {
            match(row, timeNs, false, Durations.plus(timeNs, -bounds.toNs()), lastChanceNs);
            if (lastChanceNs >= closedNs && right.canMatch(row)) {
                keep(right, row, timeNs, lastChanceNs, RIGHT);
            }
        } catch (Throwable cause) {
            context.reject(row, cause);
            return;
        }
        for (int i = 0; i < matchedBlocks.size(); i++) {
            store.putLong(matchedBlocks.getLong(i) + STATUS, MATCHED_LEFT);
        }
        matches.sendTo(next);
    }

    @Override
    void onClosed() {
        while (lastChances.isDueBefore(closedNs)) {
            long block = lastChances.nextPayload();
            context.firing(lastChances.nextTimeNs(), lastChances.nextOrder());
            lastChances.removeNext();
            long key = store.getLong(block + KEY);
            long status = store.getLong(block + STATUS);
            if (status == UNMATCHED_LEFT) {
                results.emit(left.row(block), null, timeline.chain().startNs(block));
            }
            timeline.remove(status == RIGHT ? key + RIGHT_TIMELINE : key, block);
            if (timeline.isEmpty(key) && timeline.isEmpty(key + RIGHT_TIMELINE)) {
                keys.removeAt(key);
            }
        }
    }

    @Override
    public boolean holdsResults() {
        return !lastChances.isEmpty();
    }

    @Override
    public long nextResultNs() {
        return keepsUnmatched ? Durations.plus(lastChances.nextTimeNs(), latenessNs + 1) : END_OF_TIME;
    }

    @Override
    public void persist(SavedFields fields) {
        super.persist(fields);
        keys.persist(fields);
        lastChances.persist(fields);
    }

    @Override
    public KeyedValues keyedValues() {
        Long2LongHashMap timerByBlock = new Long2LongHashMap(StateStore.NONE);
        lastChances.forEach((timer, block) -> timerByBlock.put(block, timer));
        StateCodec lastChance = StateCodec.of(
                block -> TimerValues.read(lastChances, timerByBlock.get(block)),
                (timer, block, key) -> TimerValues.load(lastChances, (StateValues) timer, block));
        Supplier<StateStruct> header = () ->
                new StateStruct(store).keyAddress(KEY).word("status", STATUS).field("lastChance", 0, lastChance);
        return new KeyedValues(
                left.keying,
                KeyAccess.of(left.keys, keys),
                new StateStruct(store)
                        .field("left", 0, left.timeline(timeline, header.get()))
                        .field("right", RIGHT_TIMELINE, right.timeline(timeline, header.get())));
    }

    private void match(FlatRow row, long timeNs, boolean isLeft, long fromNs, long toNs) {
        matches.clear(timeNs);
        matchedBlocks.clear();
        long key = (isLeft ? left : right).find(keys, row);
        if (key == StateStore.NONE) {
            return;
        }
        long others = isLeft ? key + RIGHT_TIMELINE : key;
        BlockChain chain = timeline.chain();
        long block = timeline.firstFrom(others, fromNs);
        for (; block != StateStore.NONE && chain.startNs(block) <= toNs; block = chain.after(others, block)) {
            FlatRow leftRow = isLeft ? row : left.row(block);
            FlatRow rightRow = isLeft ? right.row(block) : row;
            if (bounds.condition().test(leftRow, rightRow)) {
                results.combiner.combine(leftRow, rightRow, matches.add(isLeft ? timeNs : chain.startNs(block)));
                matchedBlocks.addLong(block);
            }
        }
    }

    private void keep(JoinSide side, FlatRow row, long timeNs, long lastChanceNs, long status) {
        long key = side.keys.findOrInsert(keys, row);
        long block = side.keep(row);
        store.putLong(block + KEY, key);
        store.putLong(block + STATUS, status);
        timeline.add(status == RIGHT ? key + RIGHT_TIMELINE : key, block, timeNs);
        lastChances.add(lastChanceNs, context.rowNumber(), block);
    }
}
