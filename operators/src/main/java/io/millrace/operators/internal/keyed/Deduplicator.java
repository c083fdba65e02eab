package io.millrace.operators.internal.keyed;

import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.key.Chain;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.Keying;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.SingleKeyMap;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.TimerQueue;
import java.util.function.Predicate;

/**
 * Drops a row if one of its key has passed within a span of its time. A row more than that span behind the watermark is late, so the time of one that passed is
 * kept for two spans.
 *
 * <pre>
 * passed row   | chain header | key's address |
 * </pre>
 */
public final class Deduplicator implements Operator, SingleKeyMap {
    private static final int KEY = Chain.HEADER_BYTES;
    private static final int BLOCK_BYTES = KEY + Long.BYTES;

    private final OperatorContext context;
    private final Operator next;
    private final Keying keying;
    private final long withinNs;
    private final StateStore store;
    private final KeyCodec codec;
    private final OffHeapMap keys;
    private final Chain passed;
    private final TimerQueue timers;

    /** Rows before this time are late. */
    private long closedNs = NO_TIME;

    public Deduplicator(OperatorContext context, Keying keying, long withinNs, Operator next) {
        this.context = context;
        this.next = next;
        this.keying = keying;
        this.withinNs = withinNs;
        this.store = context.store();
        this.codec = KeyCodec.of(keying.columns());
        this.keys = codec.newMap(store, Chain.holderBytes(1));
        this.passed = new Chain(store, 1);
        this.timers = new TimerQueue(store);
    }

    @Override
    public void onRow(FlatRow row, long timeNs) {
        if (timeNs < closedNs) {
            context.late(row, timeNs);
            return;
        }
        try {
            long key = codec.findOrInsert(keys, row);
            long nearest = passed.lastBy(key, 0, Durations.plus(timeNs, withinNs));
            if (nearest != StateStore.NONE && passed.startNs(nearest) >= Durations.plus(timeNs, -withinNs)) {
                return;
            }
            passed.insert(key, nearest, newBlock(key, timeNs), timeNs);
        } catch (StateLimitException full) {
            context.reject(row, full);
            return;
        }
        next.onRow(row, timeNs);
    }

    @Override
    public void onWatermark(long watermarkNs, long silenceNs) {
        closedNs = Operator.reachedNs(closedNs, Operator.heldBackNs(watermarkNs, withinNs), silenceNs);
        while (timers.nextTimeNs() < closedNs && closedNs != END_OF_TIME) {
            long block = timers.nextPayload();
            long key = store.getLong(block + KEY);
            timers.removeNext();
            passed.remove(key, block);
            if (passed.isEmpty(key)) {
                keys.removeAt(key);
            }
        }
        next.onWatermark(watermarkNs, silenceNs);
    }

    @Override
    public void persist(Fields fields) {
        keys.persist(fields);
        timers.persist(fields);
        closedNs = fields.keep(closedNs);
    }

    @Override
    public Values stepValues() {
        return Values.NONE.with("closed", closedNs);
    }

    @Override
    public void loadStep(Values step, Predicate<FlatRow> share) {
        closedNs = step.number("closed");
    }

    @Override
    public KeyedValues keyedValues() {
        Struct block =
                new Struct(store).onLoad((values, address, key) -> watch(address, key, values.number(Codecs.START)));
        return new KeyedValues(
                keying,
                KeyAccess.of(codec, keys),
                new Struct(store)
                        .field("passed", 0, Codecs.chain(passed, values -> store.allocate(BLOCK_BYTES), block)));
    }

    private long newBlock(long key, long timeNs) {
        long block = store.allocate(BLOCK_BYTES);
        watch(block, key, timeNs);
        return block;
    }

    private void watch(long block, long key, long timeNs) {
        store.putLong(block + KEY, key);
        timers.add(Durations.plus(timeNs, withinNs), 0, block);
    }
}
