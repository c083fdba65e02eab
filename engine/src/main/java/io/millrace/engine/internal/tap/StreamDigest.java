package io.millrace.engine.internal.tap;

import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Checksums the rows that have passed one place since the last checkpoint. Each field has a sum of its own, so that two versions can be compared by
 * those that both read. The stage's thread owns it, and others read it while that is at rest.
 */
public final class StreamDigest implements RowTap.Detour {
    private final LongSupplier sequence;
    private final FieldsRead[] parts;
    private final List<String> names;
    private final long[] fields;
    private long entries;
    private long times;

    StreamDigest(List<FieldsRead> parts, LongSupplier sequence) {
        this.sequence = sequence;
        this.parts = parts.toArray(FieldsRead[]::new);
        this.names = parts.stream().flatMap(FieldsRead::names).toList();
        this.fields = new long[names.size()];
    }

    /** A test of whether the two have seen the same rows so far. It allocates nothing. */
    public BooleanSupplier agreementWith(StreamDigest other) {
        int[] places = names.stream().mapToInt(other.names::indexOf).toArray();
        return () -> {
            // Rows have no time in a version that has no use for one.
            boolean agrees = entries == other.entries && (times == other.times || times == 0 || other.times == 0);
            for (int i = 0; i < places.length; i++) {
                agrees &= places[i] < 0 || fields[i] == other.fields[places[i]];
            }
            return agrees;
        };
    }

    @Override
    public void onRow(FlatRow row, long timeNs, Operator next) {
        entries = RowDigest.mix(entries, sequence.getAsLong());
        if (timeNs != Operator.NO_TIME) {
            times = RowDigest.mix(times, timeNs);
        }
        int at = 0;
        for (FieldsRead part : parts) {
            FlatRow values = part.valuesOf(row);
            if (values == null) {
                entries = RowDigest.mix(entries, -1);
            }
            for (Column column : part.columns()) {
                fields[at] = values != null && values.has(column)
                        ? RowDigest.ofValue(RowDigest.mix(fields[at], 1), values, column)
                        : RowDigest.mix(fields[at], -1);
                at++;
            }
        }
        next.onRow(row, timeNs);
    }

    void clear() {
        entries = 0;
        times = 0;
        Arrays.fill(fields, 0);
    }
}
