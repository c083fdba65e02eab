package io.millrace.engine.internal.stage;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.metrics.LatencyRecorder;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.logical.StateCodec;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Deques;
import java.util.List;
import java.util.function.Predicate;
import org.agrona.collections.Int2IntCounterMap;
import org.agrona.collections.IntIntConsumer;

/**
 * An off-heap queue of rows and of the watermarks between them. One thread owns it.
 *
 * <pre>
 * row        | time | index of its input | position | latency stamp | revision, and whether it is early | cell |
 * watermark  | time | -1                 | silence  |
 * </pre>
 */
final class AsyncQueue implements Stateful {
    static final StateLayout LAYOUT = new StateLayout("calls", 1);

    private static final int INPUT = 8;
    private static final int POSITION = 16;
    private static final int SILENCE = POSITION;
    private static final int STAMP = 24;
    private static final int REVISION = 32;
    private static final int CELL = 40;
    private static final long WATERMARK = -1;
    private static final long EARLY_BIT = 1L << Integer.SIZE;

    private final StateStore store;
    private final RowCells cells;
    private final Deques lists;
    private final long root;
    private final FlatRow view;
    private final int inputs;

    // Kept apart from the store, which can't be trusted once it has hit its limit.
    private final Int2IntCounterMap rowsByInput = new Int2IntCounterMap(0);
    private int rows;

    AsyncQueue(OperatorContext context, Schema input, int inputs) {
        Schema schema = context.stored(input);
        this.inputs = inputs;
        this.store = context.store();
        this.cells = RowCells.of(store, schema);
        this.lists = new Deques(store, CELL + cells.cellBytes());
        this.root = store.allocate(Deques.ROOT_BYTES);
        this.view = FlatRow.view(schema);
    }

    int size() {
        return lists.size(root);
    }

    int rows() {
        return rows;
    }

    void addRow(FlatRow row, long timeNs, EntryContext origin) {
        long element = lists.addLast(root);
        store.putLong(element, timeNs);
        store.putLong(element + INPUT, origin.inputIndex());
        store.putLong(element + POSITION, origin.position());
        store.putLong(element + STAMP, origin.stampNs());
        store.putLong(element + REVISION, origin.revision() | (origin.timing() == EntryContext.EARLY ? EARLY_BIT : 0));
        cells.put(element + CELL, row);
        rowsByInput.incrementAndGet(origin.inputIndex());
        rows++;
    }

    /** It replaces a watermark just before it that goes no further, so a long call doesn't pile up ticks. */
    void addWatermark(long watermarkNs, long silenceNs) {
        long last = lists.at(root, size() - 1);
        boolean replaces =
                !isRow(size() - 1) && store.getLong(last) <= watermarkNs && store.getLong(last + SILENCE) <= silenceNs;
        long element = replaces ? last : lists.addLast(root);
        store.putLong(element, watermarkNs);
        store.putLong(element + INPUT, WATERMARK);
        store.putLong(element + SILENCE, silenceNs);
    }

    boolean isRow(int index) {
        return store.getLong(lists.at(root, index) + INPUT) != WATERMARK;
    }

    /** The queued row at an index, which is valid until the queue changes. */
    FlatRow row(int index) {
        return cells.read(lists.at(root, index) + CELL, view);
    }

    long firstTimeNs() {
        return store.getLong(lists.at(root, 0));
    }

    long firstSilenceNs() {
        return store.getLong(lists.at(root, 0) + SILENCE);
    }

    /** Begins a new entry that has the first row's origin. */
    void resumeFirst(EntryContext entryContext, boolean firing) {
        long element = lists.at(root, 0);
        entryContext.resume(entryContext.sequence() + 1, (int) store.getLong(element + INPUT), firing);
        entryContext.position(store.getLong(element + POSITION));
        entryContext.stamp(store.getLong(element + STAMP));
        entryContext.revision((int) store.getLong(element + REVISION));
        entryContext.timing(
                (store.getLong(element + REVISION) & EARLY_BIT) == 0 ? EntryContext.MAY_WAIT : EntryContext.EARLY);
    }

    void removeFirst() {
        if (isRow(0)) {
            rowsByInput.decrementAndGet((int) store.getLong(lists.at(root, 0) + INPUT));
            rows--;
            cells.release(lists.at(root, 0) + CELL);
        }
        lists.removeFirst(root);
    }

    /** Shows the index of each input that has rows here, and their number. */
    void forEachInput(IntIntConsumer action) {
        rowsByInput.forEach(action);
    }

    @Override
    public void persist(SavedFields fields) {
        if (fields.isLoading()) {
            countAfresh();
        }
    }

    @Override
    public StateValues stepValues() {
        return struct().read(root);
    }

    @Override
    public void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        struct().load(sources.get(0).stepValues(), root, StateStore.NONE);
        countAfresh();
    }

    private StateStruct struct() {
        StateCodec cell = StateCodecs.row(cells, view.schema());
        StateCodec row = StateCodec.of(
                element -> store.getLong(element + INPUT) == WATERMARK ? null : cell.read(element + CELL),
                (value, element, key) -> cell.load(value, element + CELL, key));
        StateStruct element = new StateStruct(store)
                .word("time", 0)
                .word("input", INPUT)
                .word("positionOrSilence", POSITION)
                .word("revision", REVISION)
                .field("row", 0, row);
        return new StateStruct(store).field("waiting", 0, StateCodecs.deque(lists, element));
    }

    /** Another process's stamps mean nothing here, and another version may have had more inputs. */
    private void countAfresh() {
        for (int i = 0; i < size(); i++) {
            if (isRow(i)) {
                long element = lists.at(root, i);
                store.putLong(element + STAMP, LatencyRecorder.NO_STAMP);
                store.putLong(element + INPUT, Math.min(store.getLong(element + INPUT), inputs - 1));
                rowsByInput.incrementAndGet((int) store.getLong(element + INPUT));
                rows++;
            }
        }
    }
}
