package io.millrace.connectors.jdbc.internal;

import io.millrace.engine.OutputRow;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a sink's rows into the changes to make, in their order. The connection's thread owns it. */
final class RowChanges {
    private final Connection connection;
    private final TargetTable table;
    private boolean warnedOfTimes;

    RowChanges(Connection connection, TargetTable table) {
        this.connection = connection;
        this.table = table;
    }

    /** Of a key's rows between two deletes it keeps only the last, since one statement may not change a row twice. */
    List<RowChange> of(Iterable<Row> rows) throws SQLException {
        List<RowChange> changes = new ArrayList<>();
        Map<Object, RowChange> sinceDelete = new LinkedHashMap<>();
        for (OutputRow output : OutputRow.of(rows)) {
            if (output.isDelete()) {
                changes.addAll(sinceDelete.values());
                sinceDelete = new LinkedHashMap<>();
                deletionOf(output.row()).ifPresent(changes::add);
            } else {
                List<@Nullable Object> values = valuesOf(output.row());
                Object key = table.key().isEmpty() ? sinceDelete.size() : keyOf(values);
                // It goes to the end, since the table may take another key for the same one, as in a column that
                // ignores letter case.
                RowChange earlier = sinceDelete.remove(key);
                sinceDelete.put(key, new RowChange(values, false, earlier == null ? 1 : earlier.rows() + 1));
            }
        }
        changes.addAll(sinceDelete.values());
        for (ColumnBinding binding : table.bindings()) {
            checkRounding(binding, changes);
        }
        return changes;
    }

    private List<@Nullable Object> valuesOf(Row row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (ColumnBinding binding : table.bindings()) {
            values.add(binding.valueOf(row));
            if (!warnedOfTimes && binding.cuts(row)) {
                warnedOfTimes = true;
                JdbcDatabase.LOG.log(
                        System.Logger.Level.WARNING,
                        "the times in '" + binding.column().name() + "' of " + table.name()
                                + " are cut to microseconds: to keep nanoseconds, write them as numbers");
            }
        }
        return values;
    }

    /** Empty for a key that can't have been written, and whose row has therefore been skipped. */
    private Optional<RowChange> deletionOf(Row row) {
        List<@Nullable Object> values = new ArrayList<>();
        try {
            table.bindings().forEach(binding -> values.add(binding.isKey() ? binding.valueOf(row) : null));
        } catch (BadRowException unfit) {
            return Optional.empty();
        }
        return Optional.of(new RowChange(values, true, 1))
                .filter(change -> table.key().stream().allMatch(binding -> change.valueOf(binding) != null));
    }

    private List<Object> keyOf(List<@Nullable Object> values) {
        List<Object> key = new ArrayList<>();
        for (ColumnBinding binding : table.key()) {
            Object value = values.get(binding.field().index());
            if (value == null) {
                throw new BadRowException("its key '" + binding.column().name()
                        + "' is NULL, which matches no row: filter such rows out, or use coalesce()");
            }
            key.add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
        }
        return key;
    }

    private void checkRounding(ColumnBinding binding, List<RowChange> changes) throws SQLException {
        TextRounding rounding = binding.target().rounding();
        if (!rounding.equals(TextRounding.NONE)) {
            List<String> texts = changes.stream()
                    .flatMap(
                            change -> change.valueOf(binding) instanceof String text ? Stream.of(text) : Stream.empty())
                    .toList();
            Optional<String> rounded = rounding.findRounded(connection, texts);
            if (rounded.isPresent()) {
                throw binding.unfit(rounded.get());
            }
        }
    }
}
