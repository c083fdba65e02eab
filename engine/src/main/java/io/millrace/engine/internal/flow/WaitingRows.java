package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.metrics.Latency;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.Stateful;
import io.millrace.operators.internal.logical.Codec;
import io.millrace.operators.internal.logical.Codecs;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.Struct;
import io.millrace.operators.internal.logical.Values;
import io.millrace.operators.internal.spec.StateLayout;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Deques;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.StateStore;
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
final class WaitingRows implements Stateful {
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

    WaitingRows(OperatorContext context, Schema input, int inputs) {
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

    void addRow(FlatRow row, long timeNs, Trace origin) {
        long element = lists.addLast(root);
        store.putLong(element, timeNs);
        store.putLong(element + INPUT, origin.inputIndex());
        store.putLong(element + POSITION, origin.position());
        store.putLong(element + STAMP, origin.stampNs());
        store.putLong(element + REVISION, origin.revision() | (origin.timing() == Trace.EARLY ? EARLY_BIT : 0));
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

    /** Valid until the queue changes. */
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
    void resumeFirst(Trace trace, boolean firing) {
        long element = lists.at(root, 0);
        trace.resume(trace.sequence() + 1, (int) store.getLong(element + INPUT), firing);
        trace.position(store.getLong(element + POSITION));
        trace.stamp(store.getLong(element + STAMP));
        trace.revision((int) store.getLong(element + REVISION));
        trace.timing((store.getLong(element + REVISION) & EARLY_BIT) == 0 ? Trace.MAY_WAIT : Trace.EARLY);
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
    public void persist(Fields fields) {
        if (fields.isLoading()) {
            countAfresh();
        }
    }

    @Override
    public Values stepValues() {
        return struct().read(root);
    }

    @Override
    public void load(List<? extends StateSource> sources, Predicate<FlatRow> share) {
        struct().load(sources.get(0).stepValues(), root, StateStore.NONE);
        countAfresh();
    }

    private Struct struct() {
        Codec cell = Codecs.row(cells, view.schema());
        Codec row = Codec.of(
                element -> store.getLong(element + INPUT) == WATERMARK ? null : cell.read(element + CELL),
                (value, element, key) -> cell.load(value, element + CELL, key));
        Struct element = new Struct(store)
                .word("time", 0)
                .word("input", INPUT)
                .word("positionOrSilence", POSITION)
                .word("revision", REVISION)
                .field("row", 0, row);
        return new Struct(store).field("waiting", 0, Codecs.deque(lists, element));
    }

    /** Another process's stamps mean nothing here, and another version may have had more inputs. */
    private void countAfresh() {
        for (int i = 0; i < size(); i++) {
            if (isRow(i)) {
                long element = lists.at(root, i);
                store.putLong(element + STAMP, Latency.NO_STAMP);
                store.putLong(element + INPUT, Math.min(store.getLong(element + INPUT), inputs - 1));
                rowsByInput.incrementAndGet((int) store.getLong(element + INPUT));
                rows++;
            }
        }
    }
}
