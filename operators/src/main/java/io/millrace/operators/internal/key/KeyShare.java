package io.millrace.operators.internal.key;

import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.OffHeapMap;
import io.millrace.state.internal.StateStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.agrona.collections.LongLongConsumer;

/** The keys that belong to one of a step's partitions, and the means to carry them over from other stores. One thread owns it. */
public final class KeyShare {
    private final int partition;
    private final ToIntFunction<FlatRow> partitioner;
    private final KeyCodec codec;
    private final Column[] columns;
    private final FlatRow keyRow;
    private final Map<List<Schema>, RowWidener> wideners = new HashMap<>();

    /** {@code keying} is that of the step's first stream. */
    public KeyShare(Keying keying, int partition, int partitions) {
        this.partition = partition;
        this.partitioner = new Keying(keying.schema(), keying.keys()).partitioner(partitions, FlatRow.MAX_BYTES);
        this.codec = KeyCodec.of(keying.columns());
        this.columns = keying.columns().toArray(Column[]::new);
        this.keyRow = FlatRow.allocate(keying.schema(), FlatRow.MAX_BYTES);
    }

    /** The share of a step that has no key. */
    public static KeyShare whole(Schema schema) {
        return new KeyShare(new Keying(schema, List.of()), 0, 1);
    }

    /** Whether the key of a row of the first stream is in the share. */
    public boolean holds(FlatRow row) {
        return partitioner.applyAsInt(row) == partition;
    }

    /** A row that has only the key of a map's entry, valid until the next call. */
    public FlatRow keyOf(OffHeapMap map, long entry) {
        keyRow.reset();
        codec.writeKey(map.store(), map, entry, keyRow, columns);
        return keyRow;
    }

    public boolean isIn(OffHeapMap map, FlatRow row) {
        return codec.find(map, row) != StateStore.NONE;
    }

    /** Gives a map the key of another's entry, and returns the address of its zeroed value. */
    public long insert(OffHeapMap from, long entry, OffHeapMap to) {
        return codec.findOrInsert(to, keyOf(from, entry));
    }

    /** Gives a map its share of another's keys. {@code values} gets the addresses of each old value and its zeroed copy. */
    public void move(OffHeapMap from, OffHeapMap to, LongLongConsumer values) {
        for (long entry = from.first(); entry != StateStore.NONE; entry = from.next(entry)) {
            if (holds(keyOf(from, entry))) {
                values.accept(entry, codec.findOrInsert(to, keyRow));
            }
        }
    }

    /** A stored row under the schema that such rows have now, valid until the next call. */
    public FlatRow widen(FlatRow row, Schema schema) {
        return row.schema().equals(schema)
                ? row
                : wideners.computeIfAbsent(
                                List.of(row.schema(), schema), unused -> new RowWidener(row.schema(), schema))
                        .widen(row);
    }
}
