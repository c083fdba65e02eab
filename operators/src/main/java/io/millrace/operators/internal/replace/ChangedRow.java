package io.millrace.operators.internal.replace;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.StringField;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a table's whole row of one change and the row before it. One thread owns it. */
final class ChangedRow {
    /** The most that PostgreSQL's array takes beside its text: as a whole, and for each element. */
    private static final int HEADER_BYTES = 24;

    private static final int ELEMENT_BYTES = 16;

    private static final byte[] SENT_AT = {(byte) ChangeFields.SENT_AT};

    private final Column[] ofChange;
    private final Column[] ofTable;
    private final List<Field> table;
    private final byte[][] names;
    private final byte[][] doubts;
    private final byte[][] doubtsIfKnown;
    private final @Nullable Column unchanged;
    private final FlatRow row;

    ChangedRow(OperatorContext context, ChangeTableSpec spec) {
        StringField listed = spec.fields().unchanged();
        this.ofTable = Column.allOf(spec.fields().table());
        this.table = spec.fields().table().fields();
        this.ofChange = Arrays.stream(ofTable)
                .map(column -> Column.of(spec.input().field(column.name())))
                .toArray(Column[]::new);
        this.names = entries("", ChangeFields.NAME_END);
        this.doubts = entries(String.valueOf(ChangeFields.DOUBT), ChangeFields.DOUBT);
        this.doubtsIfKnown = entries(String.valueOf(ChangeFields.DOUBT_IF_KNOWN), ChangeFields.DOUBT_IF_KNOWN);
        this.unchanged = listed == null ? null : Column.of(listed);
        this.row = context.newRow(spec.fields().table());
    }

    /** The row is valid until the next call. */
    FlatRow of(FlatRow change, @Nullable FlatRow before) {
        row.reset();
        for (int i = 0; i < ofTable.length; i++) {
            if (unchanged == null || !change.has(unchanged)) {
                row.putFrom(ofTable[i], change, ofChange[i]);
            } else if (find(change, unchanged, names[i]) < 0) {
                requireSure(change, unchanged, i, before);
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
        return hasAny && (unchanged == null || !change.has(unchanged) || sentAtMs(change) >= 0);
    }

    /** When a change that may be a repeat was sent; -1 for any other. */
    long sentAtMs(FlatRow change) {
        if (unchanged == null || !change.has(unchanged)) {
            return -1;
        }
        int at = find(change, unchanged, SENT_AT);
        return at < 0 ? -1 : numberAt(change, unchanged, at);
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

    private void requireSure(FlatRow change, Column list, int field, @Nullable FlatRow before) {
        int doubt = find(change, list, doubts[field]);
        int at = doubt >= 0 || before == null ? doubt : find(change, list, doubtsIfKnown[field]);
        if (at < 0) {
            return;
        }
        long smallBytes = numberAt(change, list, at);
        // A token says nothing of its value's size.
        boolean isHidden = doubt >= 0 && table.get(field).type().isMasked();
        if (before == null
                || (isHidden && before.has(ofTable[field]))
                || mostBytesOf(before, ofTable[field], table.get(field) instanceof StringField) > smallBytes) {
            throw new BadRowException(
                    "the change has NULL for '" + ofTable[field].name()
                            + "', which is also how Debezium sends a large value of this type that is unchanged, and "
                            + (before == null
                                    ? "no earlier row of its key was read"
                                    : "the earlier row has a value that may be so large")
                            + ": have the database send whole rows (REPLICA IDENTITY FULL), update that row once more and go past this change;"
                            + " or, if the column's values are all small, put nulls=trust in the address (KafkaInput.trustNulls), for the changes from then on");
        }
    }

    /** Above the size in its database of an array, a record or an encoded value. 0 for any other text, which would have been marked as unchanged. */
    private static long mostBytesOf(FlatRow of, Column column, boolean isText) {
        if (!of.has(column) || !column.isVariable()) {
            return 0;
        }
        int start = of.bytesStart(column.offset());
        int length = of.bytesLength(column.offset());
        long elements = 1;
        boolean isEncoded = true;
        for (int at = start; at < start + length; at++) {
            byte next = of.buffer().getByte(at);
            elements += next == ',' ? 1 : 0;
            isEncoded &= next > 0 && (Character.isLetterOrDigit(next) || "+/=.-".indexOf(next) >= 0);
        }
        boolean isProse = isText && !isEncoded && "[{".indexOf(of.buffer().getByte(start)) < 0;
        return isProse ? 0 : HEADER_BYTES + length + ELEMENT_BYTES * elements;
    }

    /** The digits from here to the end of an entry. */
    private static long numberAt(FlatRow change, Column list, int from) {
        int end = change.bytesStart(list.offset()) + change.bytesLength(list.offset());
        long number = 0;
        for (int at = from; at < end && change.buffer().getByte(at) != ChangeFields.NAME_END; at++) {
            number = 10 * number + change.buffer().getByte(at) - '0';
        }
        return number;
    }

    private byte[][] entries(String start, char end) {
        return Arrays.stream(ofTable)
                .map(column -> (start + column.name() + end).getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
    }

    /** Where the list goes on after an entry that starts so, or -1. */
    private static int find(FlatRow change, Column list, byte[] name) {
        int start = change.bytesStart(list.offset());
        int end = start + change.bytesLength(list.offset());
        // How much of the name the entry at hand has matched, or -1 once it differs.
        int matched = 0;
        for (int at = start; at < end; at++) {
            byte next = change.buffer().getByte(at);
            matched = matched >= 0 && name[matched] == next ? matched + 1 : -1;
            if (matched == name.length) {
                return at + 1;
            }
            matched = next == ChangeFields.NAME_END ? 0 : matched;
        }
        return -1;
    }
}
