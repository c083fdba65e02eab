package io.millrace.operators.internal.replace;

import static io.millrace.state.internal.StateStore.NONE;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.RowCells;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.KeyAccess;
import io.millrace.operators.internal.logical.KeyedValues;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.operators.internal.logical.StateValues;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateLimitException;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The current rows of a {@link ChangeTable}. They are listed in the order of their insertion, so that a truncation gives the same
 * deletes however the state was restored. Where rows come in groups, each group's follow a heading, which is an entry with the group's key and an empty row.
 * The store's thread owns it.
 *
 * <pre>
 * entry   | previous | next | the last snapshot that had it | row |
 * </pre>
 */
final class TableRows implements Persistent {
    private static final int PREVIOUS = 0;
    private static final int NEXT = 8;
    private static final int SNAPSHOT = 16;
    private static final int ROW = 24;

    /** In the place of a snapshot's number. The heading of a change that may be repeated has this less the time when that was sent. */
    private static final long HEADING = -1;

    private final StateStore store;
    private final KeySelector keying;
    private final KeyCodec keys;
    private final OffHeapMap map;
    private final RowCells cells;
    private final FlatRow view;
    private final @Nullable KeyCodec groups;
    private final FlatRow noRow;
    private long first;
    private long last;
    private long snapshots;

    TableRows(OperatorContext context, KeySelector keying, ChangeFields fields) {
        Schema stored = context.stored(fields.table());
        StringField group = fields.group();
        this.groups = group == null ? null : KeyCodec.of(List.of(Column.of(group)));
        this.noRow = context.newRow(fields.table());
        this.store = context.store();
        this.keying = keying;
        this.keys = KeyCodec.of(keying.columns());
        this.cells = RowCells.of(store, stored);
        this.map = keys.newMap(store, ROW + cells.cellBytes());
        this.view = FlatRow.view(stored);
    }

    /** The entry of a change's key, or NONE. */
    long find(FlatRow change) {
        return keys.find(map, change);
    }

    /** The entry of the key that another field of a change holds. */
    long find(KeyCodec otherField, FlatRow change) {
        return otherField.find(map, change);
    }

    /** Valid until the next call, or the next write. */
    FlatRow row(long entry) {
        return cells.read(entry + ROW, view);
    }

    /** Stores a row under a change's key, or throws and leaves the table as it was. */
    void put(long entry, FlatRow change, FlatRow row) {
        if (entry != NONE) {
            cells.put(entry + ROW, row);
            confirm(entry);
            return;
        }
        long before = groups == null ? last : headingOf(groups, change);
        confirm(insert(keys, change, row, before));
    }

    boolean isHeading(long entry) {
        return store.getLong(entry + SNAPSHOT) <= HEADING;
    }

    /** Keeps a heading with no rows, by which the repeats of a change are known, unless there is one. */
    void noteSent(KeyCodec identity, FlatRow change, long sentAtMs) {
        if (identity.find(map, change) == NONE) {
            store.putLong(insert(identity, change, noRow, last) + SNAPSHOT, HEADING - sentAtMs);
        }
    }

    long sentAtMs(long heading) {
        return HEADING - store.getLong(heading + SNAPSHOT);
    }

    /** The entry that follows this row, or all the rows under this heading. */
    long after(long entry) {
        long following = next(entry);
        while (isHeading(entry) && following != NONE && !isHeading(following)) {
            following = next(following);
        }
        return following;
    }

    void remove(long entry) {
        long before = store.getLong(entry + PREVIOUS);
        long after = next(entry);
        if (before == NONE) {
            first = after;
        } else {
            store.putLong(before + NEXT, after);
        }
        if (after == NONE) {
            last = before;
        } else {
            store.putLong(after + PREVIOUS, before);
        }
        cells.release(entry + ROW);
        map.removeAt(entry);
    }

    long first() {
        return first;
    }

    long next(long entry) {
        return store.getLong(entry + NEXT);
    }

    /** Makes every row stale, until it is stored or confirmed again. */
    void beginSnapshot() {
        snapshots++;
    }

    void confirm(long entry) {
        store.putLong(entry + SNAPSHOT, snapshots);
    }

    boolean isStale(long entry) {
        return !isHeading(entry) && store.getLong(entry + SNAPSHOT) != snapshots;
    }

    /** Writes an entry's key to the first of these columns. */
    void writeKey(long entry, FlatRow out, Column[] targets) {
        keys.writeKey(store, map, entry, out, targets);
    }

    @Override
    public void persist(SavedFields fields) {
        map.persist(fields);
        first = fields.keep(first);
        last = fields.keep(last);
        snapshots = fields.keep(snapshots);
    }

    StateValues stepValues() {
        return StateValues.NONE.with("snapshots", snapshots);
    }

    void loadStep(StateValues step) {
        snapshots = step.number("snapshots");
    }

    KeyedValues keyedValues() {
        KeyAccess inOrder = new KeyAccess() {
            @Override
            public long find(FlatRow row) {
                return keys.find(map, row);
            }

            @Override
            public long findOrInsert(FlatRow row) {
                long entry = keys.findOrInsert(map, row);
                link(entry, last);
                return entry;
            }

            @Override
            public LongStream addresses() {
                return StateCodecs.addresses(first, TableRows.this::next);
            }

            @Override
            public void writeKey(long address, FlatRow out, Column[] targets) {
                TableRows.this.writeKey(address, out, targets);
            }
        };
        return new KeyedValues(
                keying,
                inOrder,
                new StateStruct(store)
                        .word("snapshot", SNAPSHOT)
                        .field("row", ROW, StateCodecs.row(cells, view.schema()))
                        .derived(
                                StateValues.RESULTS,
                                entry -> isHeading(entry)
                                        ? List.of()
                                        : List.of(row(entry).copy())));
    }

    private long headingOf(KeyCodec group, FlatRow change) {
        long heading = group.find(map, change);
        if (heading == NONE) {
            heading = insert(group, change, noRow, last);
            store.putLong(heading + SNAPSHOT, HEADING);
        }
        return heading;
    }

    private long insert(KeyCodec key, FlatRow change, FlatRow row, long before) {
        long entry = key.findOrInsert(map, change);
        try {
            cells.put(entry + ROW, row);
        } catch (StateLimitException full) {
            map.removeAt(entry);
            throw full;
        }
        link(entry, before);
        return entry;
    }

    /** Only in an empty list is there none before it. */
    private void link(long entry, long before) {
        long after = before == NONE ? NONE : next(before);
        store.putLong(entry + PREVIOUS, before);
        store.putLong(entry + NEXT, after);
        if (before == NONE) {
            first = entry;
        } else {
            store.putLong(before + NEXT, entry);
        }
        if (after == NONE) {
            last = entry;
        } else {
            store.putLong(after + PREVIOUS, entry);
        }
    }
}
