package io.millrace.connectors.jdbc.internal.unfit;

import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * The fields of a table that its pipeline doesn't read, in which a value that doesn't fit is left NULL. A later pipeline on the same journal must not
 * take such a NULL for the table's own. So each field that has had one sets a bit in the high half of the source's position. One thread at a time owns it.
 */
public final class LossyFields {
    private static final int MAX_FIELDS = Integer.SIZE - 1;

    private final String table;
    private final Predicate<String> isRead;

    /** In the order of their bits. Any further one counts as read. */
    private final List<Field> limited;

    private volatile long lossy;

    public LossyFields(String table, Schema schema, Predicate<String> isRead) {
        this.table = table;
        this.isRead = isRead;
        this.limited = schema.fields().stream()
                .filter(UnfitValues::isLimited)
                .sorted(Comparator.comparing(field ->
                        field.type().equals(FieldType.BIGINT) || field.type().equals(FieldType.DOUBLE)))
                .limit(MAX_FIELDS)
                .toList();
    }

    public static long rowOf(long position) {
        return position & 0xFFFF_FFFFL;
    }

    public long positionOf(long row) {
        return lossy << Integer.SIZE | row;
    }

    /** Whether the field may go without its value. If so, that is noted. */
    public boolean excuse(Field field) {
        int bit = limited.indexOf(field);
        if (bit < 0 || isRead.test(field.name())) {
            return false;
        }
        long noted = lossy | 1L << bit;
        lossy = noted;
        return true;
    }

    public void resumeAfter(long position) throws IOException {
        lossy = position >>> Integer.SIZE;
        for (int bit = 0; bit < limited.size(); bit++) {
            Field field = limited.get(bit);
            if ((lossy >>> bit & 1) != 0 && isRead.test(field.name())) {
                throw new IOException("the table '" + table + "' was loaded when nothing read '" + field.name()
                        + "', with NULL for the values that a " + field.type()
                        + " can't hold: leave that field out again, or declare it STRING and start a new journal");
            }
        }
    }
}
