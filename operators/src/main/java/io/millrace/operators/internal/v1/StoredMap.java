package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.key.KeyCodec;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.StateCodecs;
import io.millrace.operators.internal.logical.StateSource;
import io.millrace.operators.internal.logical.StateStruct;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.map.LongKeyMap;
import io.millrace.state.internal.map.OffHeapMap;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A map of keys as version 1 stored it. One of long keys may have its first entries in a table of their own, linked in order of insertion.
 *
 * <pre>
 * fields       | entries | size | was recycled | index: 4 |      and then
 *   bytes      | spilled keys |
 *   longs      | NULL's entry | has a table | if so, the table's fields |
 * table fields | slots | shift | block | size | first slot | 7 that only served look-ups |
 * table block  | entry 0 | ... | entry of key 0 | entry of NULL | link 0 | ... |
 * entry        | value | key: 8 |
 * link         | 1 + the next entry's slot, or 0: 4 |
 * </pre>
 */
final class StoredMap implements Persistent {
    private static final int PLAIN_FIELDS = 8;
    private static final int SIZE = 1;
    private static final int TABLE_FIELDS = 12;
    private static final int TABLE_SLOTS = 0;
    private static final int TABLE_BLOCK = 2;
    private static final int TABLE_SIZE = 3;
    private static final int TABLE_FIRST_SLOT = 4;
    private static final int SPECIAL_SLOTS = 2;

    private final StateStore store;
    private final KeySelector keying;
    private final KeyCodec codec;
    private final int entryBytes;

    /** The entries that lie outside the table. */
    private final OffHeapMap rest;

    private long[] table = new long[TABLE_FIELDS];
    private long size;

    StoredMap(StateStore store, KeySelector keying, int valueBytes) {
        this.store = store;
        this.keying = keying;
        this.codec = KeyCodec.of(keying.columns());
        this.entryBytes = valueBytes + Long.BYTES;
        this.rest = codec.newMap(store, valueBytes);
    }

    @Override
    public void persist(SavedFields fields) {
        long[] plain = take(fields, PLAIN_FIELDS);
        size = plain[SIZE];
        if (rest instanceof LongKeyMap) {
            plain = Arrays.copyOf(plain, PLAIN_FIELDS + 1);
            if (fields.keep(false)) {
                table = take(fields, TABLE_FIELDS);
            }
        }
        SavedFields.load(rest, plain);
    }

    long size() {
        return size;
    }

    /** The keys and their values, in the map's order. */
    Stream<StateSource.Entry> entries(StateStruct value) {
        Column[] columns = keying.columns().toArray(Column[]::new);
        return LongStream.concat(tableEntries(), StateCodecs.addresses(rest.first(), rest::next))
                .mapToObj(entry -> {
                    FlatRow key = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
                    codec.writeKey(store, rest, entry, key, columns);
                    return new StateSource.Entry(key, value.read(entry));
                });
    }

    private LongStream tableEntries() {
        long links = table[TABLE_BLOCK] + (table[TABLE_SLOTS] + SPECIAL_SLOTS) * entryBytes;
        long first = table[TABLE_SIZE] == 0 ? -1 : table[TABLE_FIRST_SLOT];
        return LongStream.iterate(first, slot -> slot >= 0, slot -> store.getInt(links + slot * Integer.BYTES) - 1L)
                .map(slot -> table[TABLE_BLOCK] + slot * entryBytes);
    }

    private static long[] take(SavedFields fields, int count) {
        long[] taken = new long[count];
        Arrays.setAll(taken, i -> fields.keep(0L));
        return taken;
    }
}
