package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.TimerValues;
import io.millrace.operators.internal.transform.CombinedWatermark;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.agrona.collections.Long2LongHashMap;

/**
 * Reads the state of an interval join or an as-of join.
 *
 * <pre>
 *            interval join                                       as-of join
 * fields     | watermarks | closed | map of keys | timers |      | watermarks | closed | map of keys | left timers | right timers | answered |
 * key        | left chain | right chain |                        | right chain |
 * block      | {@link StoredChain}'s header | key | status, of which 1 is matched, or a timer | length: 8 | row |
 * left row   a block                                             | length: 8 | row |, which its timer points at
 * </pre>
 */
final class TimedJoinDecoder implements SavedLayout {
    private static final int CHAIN_BYTES = StoredChain.holderBytes(2);
    private static final int TIME = StoredChain.HEADER_BYTES - Long.BYTES;
    private static final int STATUS = StoredChain.HEADER_BYTES + Long.BYTES;
    private static final int LENGTH = STATUS + Long.BYTES;
    private static final long MATCHED = 1;

    private final StateStore store;
    private final boolean isAsOf;
    private final Schema left;
    private final Schema right;
    private final CombinedWatermark watermark = new CombinedWatermark(2);
    private final StoredMap keys;

    /** One for each row of an interval join, and for each waiting left row of an as-of join. */
    private final TimerQueue timers;

    private long closedNs;
    private long answeredNs;

    TimedJoinDecoder(OperatorContext context, JoinDescriptor pairing, boolean isAsOf) {
        this.store = context.store();
        this.isAsOf = isAsOf;
        this.left = context.stored(pairing.left().schema());
        this.right = context.stored(pairing.right().schema());
        this.keys = new StoredMap(store, pairing.left(), isAsOf ? CHAIN_BYTES : 2 * CHAIN_BYTES);
        this.timers = new TimerQueue(store);
    }

    @Override
    public void persist(SavedFields fields) {
        watermark.persist(fields);
        closedNs = fields.keep(closedNs);
        keys.persist(fields);
        timers.persist(fields);
        if (isAsOf) {
            new TimerQueue(store).persist(fields);
            answeredNs = fields.keep(answeredNs);
        }
    }

    @Override
    public StateValues stepValues() {
        StateValues step =
                StateValues.NONE.with("watermarks", watermark.values()).with("closed", closedNs);
        return isAsOf
                ? step.with("answered", answeredNs).withLazy("waiting", this::waiting)
                : step.with("skippedUntil", Operator.NO_TIME);
    }

    @Override
    public Stream<Entry> entries(long namespace) {
        StateStruct key = new StateStruct(store);
        if (isAsOf) {
            return keys.entries(key.readOnly("right", StoredChain.of(store, blockOf(right))));
        }
        Long2LongHashMap orders = new Long2LongHashMap(Long.MIN_VALUE);
        timers.forEach((timer, block) -> orders.put(block, timers.order(timer)));
        Function<Schema, StateStruct> blocks = schema -> blockOf(schema)
                .readOnly("order", orders::get)
                .readOnly("matched", block -> store.getLong(block + STATUS) == MATCHED ? 1L : 0L);
        StateStruct leftBlock = blocks.apply(left);
        StateStruct rightBlock = blocks.apply(right);
        return keys.entries(key.readOnly("left", StoredChain.of(store, leftBlock))
                .readOnly("right", value -> StoredChain.of(store, rightBlock).apply(value + CHAIN_BYTES)));
    }

    private List<StateValues> waiting() {
        List<StateValues> rows = new ArrayList<>();
        timers.forEach((timer, block) ->
                rows.add(TimerValues.read(timers, timer).withLazy("row", () -> rowAt(block, left))));
        rows.sort(Comparator.comparingLong(row -> row.number("order")));
        return rows;
    }

    private StateStruct blockOf(Schema schema) {
        return new StateStruct(store).word("time", TIME).readOnly("row", block -> rowAt(block + LENGTH, schema));
    }

    private FlatRow rowAt(long length, Schema schema) {
        return RowCells.read(store, length + Long.BYTES, (int) store.getLong(length), FlatRow.view(schema));
    }
}
