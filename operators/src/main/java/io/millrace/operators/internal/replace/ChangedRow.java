package io.millrace.operators.internal.replace;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes a table's whole row of one change and the row before it. One thread owns it. */
final class ChangedRow {
    private final Column[] ofChange;
    private final Column[] ofTable;
    private final byte[][] names;
    private final @Nullable Column unchanged;
    private final FlatRow row;

    ChangedRow(OperatorContext context, ChangeTableSpec spec) {
        StringField listed = spec.fields().unchanged();
        this.ofTable = Column.allOf(spec.fields().table());
        this.ofChange = Arrays.stream(ofTable)
                .map(column -> Column.of(spec.input().field(column.name())))
                .toArray(Column[]::new);
        this.names = Arrays.stream(ofTable)
                .map(column -> (column.name() + ChangeFields.NAME_END).getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
        this.unchanged = listed == null ? null : Column.of(listed);
        this.row = context.newRow(spec.fields().table());
    }

    /** The row is valid until the next call. */
    FlatRow of(FlatRow change, @Nullable FlatRow before) {
        row.reset();
        for (int i = 0; i < ofTable.length; i++) {
            if (unchanged == null || !change.has(unchanged) || !lists(change, unchanged, names[i])) {
                row.putFrom(ofTable[i], change, ofChange[i]);
            } else if (before != null) {
                row.putFrom(ofTable[i], before, ofTable[i]);
            } else {
                throw new BadRowException("the change leaves out '" + ofTable[i].name()
                        + "' as unchanged, and no earlier row of its key was read: read the table from a snapshot on,"
                        + " or have its database send whole rows (REPLICA IDENTITY FULL)");
            }
        }
        return row;
    }

    /** Whether a change has any of the table's own fields, and leaves none out as unchanged. */
    boolean hasValues(FlatRow change) {
        boolean hasAny = false;
        for (Column column : ofChange) {
            hasAny |= change.has(column);
        }
        return hasAny && (unchanged == null || !change.has(unchanged));
    }

    /** Whether the row that was made last has just these values. */
    boolean isSameAs(FlatRow other) {
        for (Column column : ofTable) {
            if (row.has(column) != other.has(column) || (row.has(column) && !hasSameValue(other, column))) {
                return false;
            }
        }
        return true;
    }

    private boolean hasSameValue(FlatRow other, Column column) {
        if (!column.isVariable()) {
            return row.slot(column) == other.slot(column) && row.highBits(column) == other.highBits(column);
        }
        int length = row.bytesLength(column.offset());
        int own = row.bytesStart(column.offset());
        int others = other.bytesStart(column.offset());
        boolean isSame = length == other.bytesLength(column.offset());
        for (int i = 0; isSame && i < length; i++) {
            isSame = row.buffer().getByte(own + i) == other.buffer().getByte(others + i);
        }
        return isSame;
    }

    private static boolean lists(FlatRow change, Column list, byte[] name) {
        int start = change.bytesStart(list.offset());
        int end = start + change.bytesLength(list.offset());
        // How much of the name the entry at hand has matched, or -1 once it differs.
        int matched = 0;
        for (int at = start; at < end; at++) {
            byte next = change.buffer().getByte(at);
            matched = matched >= 0 && name[matched] == next ? matched + 1 : -1;
            if (matched == name.length) {
                return true;
            }
            matched = next == ChangeFields.NAME_END ? 0 : matched;
        }
        return false;
    }
}
