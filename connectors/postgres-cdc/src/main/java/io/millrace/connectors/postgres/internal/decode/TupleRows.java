package io.millrace.connectors.postgres.internal.decode;

import io.millrace.connectors.jdbc.internal.unfit.UnfitValues;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.Changes;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes changes of tuples that have certain columns. One thread owns it. */
public final class TupleRows {

    private final Changes changes;
    private final String table;
    private final List<String> columns;

    /** Those that are read come first, so that the others can't take up the room of a row. */
    private final TextDecoding[] fields;

    private final int[] ofFields;
    private final int[] ofKey;
    private final StringBuilder key = new StringBuilder();
    private final StringBuilder previousKey = new StringBuilder();

    /** The columns include the key's. A field that has none is NULL. */
    public TupleRows(Changes changes, TableLayout layout, List<String> columns) {
        this.changes = changes;
        this.table = layout.table().name();
        this.columns = columns;
        this.fields = layout.fields().stream()
                .filter(bound -> columns.contains(bound.column().name()))
                .sorted(Comparator.comparing(bound -> !bound.isRead()))
                .map(bound -> new TextDecoding(bound, layout.input()))
                .toArray(TextDecoding[]::new);
        this.ofFields = Arrays.stream(fields)
                .mapToInt(each -> columns.indexOf(each.field.name()))
                .toArray();
        this.ofKey = layout.table().key().stream().mapToInt(columns::indexOf).toArray();
    }

    public void insert(RowWriter row, TextTuple tuple) {
        fill(changes.insert(row, keyOf(tuple, tuple, key)), tuple, tuple);
    }

    /** The server sends the old tuple where the key changes or is stored out of line, and all of it with REPLICA IDENTITY FULL. Else pass the new one twice. */
    public void update(RowWriter row, TextTuple old, TextTuple tuple) {
        keyOf(tuple, old, key);
        if (old.equals(tuple)) {
            changes.update(row, key);
        } else {
            changes.update(row, keyOf(old, old, previousKey), key);
        }
        fill(row, tuple, old);
    }

    public void delete(RowWriter row, TextTuple old) {
        changes.delete(row, keyOf(old, old, key));
    }

    private void fill(RowWriter row, TextTuple tuple, TextTuple old) {
        for (int i = 0; i < fields.length; i++) {
            int column = ofFields[i];
            TextTuple from = tuple.lengths[column] == TextTuple.UNCHANGED && old.lengths[column] >= 0 ? old : tuple;
            try {
                if (from.lengths[column] >= 0) {
                    fields[i].set(row, from.bytes, from.starts[column], from.lengths[column]);
                } else if (from.lengths[column] == TextTuple.UNCHANGED) {
                    changes.unchanged(row, fields[i].field);
                }
            } catch (BadRowException unfit) {
                if (fields[i].isRead) {
                    throw described(unfit, tuple).withPlainCause(UnfitValues.plainCause(fields[i].field));
                }
            }
        }
    }

    /** No text of PostgreSQL's holds a zero, so that sets the parts apart. */
    private CharSequence keyOf(TextTuple tuple, TextTuple old, StringBuilder into) {
        into.setLength(0);
        for (int i = 0; i < ofKey.length; i++) {
            if (i > 0) {
                into.append('\0');
            }
            append(tuple.lengths[ofKey[i]] == TextTuple.UNCHANGED ? old : tuple, ofKey[i], into);
        }
        return into;
    }

    private static void append(TextTuple tuple, int column, StringBuilder into) {
        int before = into.length();
        int end = tuple.starts[column] + tuple.lengths[column];
        for (int at = tuple.starts[column]; at < end; at++) {
            if (tuple.bytes[at] < 0) {
                into.setLength(before);
                into.append(tuple.text(column));
                return;
            }
            into.append((char) tuple.bytes[at]);
        }
    }

    private BadRowException described(BadRowException unfit, TextTuple tuple) {
        String where = Arrays.stream(ofKey)
                .mapToObj(column -> columns.get(column) + " = " + tuple.text(column))
                .collect(Collectors.joining(" and "));
        return new BadRowException(
                unfit.diagnostic().prefixed("the row of " + table + " with " + where + ": "),
                IntStream.range(0, columns.size()).mapToObj(tuple::text).collect(Collectors.joining(", ")));
    }
}
