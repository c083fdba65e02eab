package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.accumulator.ValueMap;
import io.millrace.operators.internal.logical.NestedKey;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.convert.JsonArrayWriter;
import io.millrace.state.internal.PageView;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.TimerQueue;
import io.millrace.state.internal.map.NestedMaps;

/**
 * Lists the distinct values of a JSON column, by the event time and then the arrival of their first rows. State: the
 * root of a map from each value's text to {@code | copies | time | number |}.
 */
final class DistinctList implements ValueMap {
    private static final int TIME = 8;
    private static final int NUMBER = 16;
    private static final int ENTRY_BYTES = 24;

    private final OperatorContext context;
    private final StateStore store;
    private final Column column;
    private final NestedMaps values;
    private final TimerQueue sorter;
    private final JsonArrayWriter json = new JsonArrayWriter();

    // The time and number that the last row's entry had before that row, for undo.
    private long lastTimeNs;
    private long lastNumber;

    DistinctList(Computation.Site site, Column column) {
        this.context = site.context();
        this.store = site.store();
        this.column = column;
        this.values = new NestedMaps(store, ENTRY_BYTES);
        this.sorter = new TimerQueue(store);
    }

    @Override
    public StateStruct struct(StateStore store) {
        StateStruct entry =
                new StateStruct(store).word("copies", 0).word("time", TIME).word("number", NUMBER);
        return new StateStruct(store)
                .field("values", 0, StateCodecs.map(values, "value", new NestedKey.OfBytes(), entry));
    }

    @Override
    public StateStore store() {
        return store;
    }

    @Override
    public NestedMaps values() {
        return values;
    }

    @Override
    public boolean add(FlatRow row, long timeNs, PageView page, long address) {
        if (row.has(column)) {
            long entry = entryOf(row, address);
            lastTimeNs = store.getLong(entry + TIME);
            lastNumber = store.getLong(entry + NUMBER);
            count(entry, 1, timeNs, context.rowNumber());
        }
        return true;
    }

    @Override
    public void undo(FlatRow row, PageView page, long address) {
        if (row.has(column)) {
            long entry = entryOf(row, address);
            store.putLong(entry, store.getLong(entry) - 1);
            store.putLong(entry + TIME, lastTimeNs);
            store.putLong(entry + NUMBER, lastNumber);
            if (store.getLong(entry) == 0) {
                values.removeAt(address, entry);
            }
        }
    }

    @Override
    public boolean merge(PageView page, long address, PageView otherPage, long other) {
        for (long from = values.first(other); from != StateStore.NONE; from = values.next(from)) {
            long entry = findOrInsertCopy(address, from);
            count(entry, store.getLong(from), store.getLong(from + TIME), store.getLong(from + NUMBER));
        }
        return true;
    }

    @Override
    public void write(PageView page, long address, FlatRow out, Column target) {
        // An earlier write that failed at the row limit may have left entries here.
        while (!sorter.isEmpty()) {
            sorter.removeNext();
        }
        if (values.size(address) == 0) {
            return;
        }
        for (long entry = values.first(address); entry != StateStore.NONE; entry = values.next(entry)) {
            sorter.add(store.getLong(entry + TIME), store.getLong(entry + NUMBER), entry);
        }
        json.begin();
        for (; !sorter.isEmpty(); sorter.removeNext()) {
            long key = values.keyAddress(sorter.nextPayload());
            json.addJson(store.read(key).bytes(), StateStore.offset(key), values.keyLength(sorter.nextPayload()));
        }
        json.endInto(out, target);
    }

    private long entryOf(FlatRow row, long address) {
        return values.findOrInsert(
                address, row.buffer(), row.bytesStart(column.offset()), row.bytesLength(column.offset()));
    }

    private void count(long entry, long copies, long timeNs, long number) {
        long firstNs = store.getLong(entry + TIME);
        if (store.getLong(entry) == 0
                || timeNs < firstNs
                || (timeNs == firstNs && number < store.getLong(entry + NUMBER))) {
            store.putLong(entry + TIME, timeNs);
            store.putLong(entry + NUMBER, number);
        }
        store.putLong(entry, store.getLong(entry) + copies);
    }
}
