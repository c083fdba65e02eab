package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.operators.internal.StateWrites;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Checksums what a user's code has stored in one partition of a step since the last checkpoint. The changes' checksums are added up, so the total over
 * all partitions doesn't depend on their number. The operator's thread owns it, and others read it while that is at rest.
 */
public final class WriteDigest implements StateWrites {
    private final Taps taps;
    private final KeySelector keying;
    private final Column[] keyColumns;

    /** A step stores rows of a few schemas, so this soon stops growing. */
    private final IdentityHashMap<Schema, Column[]> columns = new IdentityHashMap<>();

    private long change;
    private long sum;

    WriteDigest(Taps taps, KeySelector keying) {
        this.taps = taps;
        this.keying = keying;
        this.keyColumns = keying.columns().toArray(Column[]::new);
    }

    public long sum() {
        return sum;
    }

    @Override
    public boolean isOn() {
        return taps.isOn();
    }

    @Override
    public void add(long word) {
        change = RowDigest.mix(change, word);
    }

    /** Fields count by their names, and NULL ones not at all, since the next version may have more. */
    @Override
    public void add(@Nullable FlatRow row) {
        long fields = 0;
        if (row != null) {
            fields = 1;
            for (Column column : columns.computeIfAbsent(row.schema(), Column::allOf)) {
                fields += row.has(column)
                        ? RowDigest.mix(
                                RowDigest.ofValue(RowDigest.mix(0, column.name().hashCode()), row, column), 0)
                        : 0;
            }
        }
        add(fields);
    }

    /** A row that has been computed from the step's own doesn't have the key. */
    @Override
    public void addKeyOf(FlatRow row) {
        if (row.schema().equals(keying.schema())) {
            for (Column column : keyColumns) {
                add(row.has(column) ? RowDigest.ofValue(1, row, column) : 0);
            }
        }
    }

    @Override
    public void end() {
        sum += RowDigest.mix(change, 0);
        change = 0;
    }

    public void clear() {
        sum = 0;
    }
}
