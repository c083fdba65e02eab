package io.millrace.connectors.jdbc.internal;

import io.millrace.connectors.jdbc.internal.unfit.UnfitValues;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.internal.KindRules;
import io.millrace.row.internal.NameMatcher;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The fields that a query's columns fill, one each. */
record ResultFields(Schema schema, List<JdbcColumn.Family> families, List<JdbcColumn> columns) {
    /** For a NUMERIC with no scale of its own, such as a quotient. */
    private static final FieldType ANY_NUMBER = FieldType.decimal(FieldType.MAX_PRECISION, 18);

    private static final Setting SCHEMA = new Setting(Setting.Scope.SOURCE, "schema", "JdbcLookup.schema");

    static ResultFields of(@Nullable ResultSetMetaData meta, List<Field> declared) throws SQLException, IOException {
        if (meta == null || meta.getColumnCount() == 0) {
            throw new IOException("the table's query gives no rows: write a SELECT");
        }
        List<JdbcColumn> columns = new ArrayList<>();
        Map<String, FieldType> types = new LinkedHashMap<>();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
            JdbcColumn column = new JdbcColumn(
                    meta.getColumnLabel(i),
                    meta.getColumnType(i),
                    meta.getColumnTypeName(i),
                    meta.getPrecision(i),
                    meta.getScale(i),
                    false,
                    false);
            columns.add(column);
            if (types.put(column.name(), typeOf(column)) != null) {
                throw new IOException(
                        "the table's query has two columns named '" + column.name() + "': rename one with AS");
            }
        }
        for (Field field : declared) {
            JdbcColumn column = NameMatcher.find(field.name(), columns, JdbcColumn::name)
                    .orElseThrow(() -> new IOException("the table's query has no column '" + field.name() + "'. "
                            + Suggestions.hint(field.name(), types.keySet(), "columns")));
            FieldType.Kind own = typeOf(column).kind();
            FieldType.Kind wanted = field.type().kind();
            if (wanted != own && wanted != FieldType.Kind.STRING && !KindRules.areNumbers(own, wanted)) {
                throw new IOException("the column '" + column.name() + "' is " + column.spelledType()
                        + ", and can't be read as " + field.type() + ": cast it in the table's query");
            }
            types.put(column.name(), field.type());
        }
        Schema.Builder schema = Schema.builder();
        types.forEach(schema::field);
        return new ResultFields(
                schema.build(), columns.stream().map(JdbcColumn::family).toList(), columns);
    }

    /**
     * Fills a row, and leaves NULL for each value that its field can't hold.
     *
     * @return those fields
     */
    List<Field> read(ResultSet rows, RowWriter row) throws SQLException {
        List<Field> unfit = new ArrayList<>(0);
        for (Field field : schema.fields()) {
            try {
                row.setValue(field, value(rows, field));
            } catch (BadRowException | DateTimeException | SQLException e) {
                // The driver itself fails on some times, such as a leap day BC.
                if (!UnfitValues.isLimited(field) || (e instanceof SQLException own && !JdbcDatabase.isOfARow(own))) {
                    throw e;
                }
                unfit.add(field);
            }
        }
        return unfit;
    }

    /** The bad row that such a value makes, in the table of that name in the pipeline. */
    BadRowException refusal(ResultSet rows, Field field, String table) throws SQLException {
        return new BadRowException(
                        UnfitValues.refusal(
                                field,
                                rows.getString(field.index() + 1),
                                families.get(field.index()) == JdbcColumn.Family.INTEGER,
                                SCHEMA.ofInput(table),
                                Remedy.of("convert it in the table's query")),
                        textOf(rows))
                .withPlainCause(UnfitValues.plainCause(field));
    }

    String textOf(ResultSet rows) throws SQLException {
        StringJoiner text = new StringJoiner(", ");
        for (int i = 1; i <= columns.size(); i++) {
            text.add(rows.getString(i));
        }
        return text.toString();
    }

    private @Nullable Object value(ResultSet rows, Field field) throws SQLException {
        int index = field.index() + 1;
        if (field.type().kind() == FieldType.Kind.STRING) {
            // CHAR(n) pads its values, and the spaces would keep them from matching a stream's.
            String text = rows.getString(index);
            return text != null && columns.get(field.index()).jdbcType() == Types.CHAR ? text.stripTrailing() : text;
        }
        return switch (families.get(field.index())) {
            case BOOLEAN, INTEGER, FLOAT -> rows.getObject(index);
            // Whoever declares it a DOUBLE asks for the nearest one.
            case DECIMAL ->
                rows.getObject(index) instanceof Number number && field.type().equals(FieldType.DOUBLE)
                        ? (Object) number.doubleValue()
                        : rows.getObject(index);
            case TEXT, JSON, OTHER -> rows.getString(index);
            case BYTES -> rows.getBytes(index);
            case DATE ->
                Optional.ofNullable(rows.getObject(index, LocalDate.class))
                        .map(day -> day.atStartOfDay().toInstant(ZoneOffset.UTC))
                        .orElse(null);
            case TIMESTAMP ->
                Optional.ofNullable(rows.getObject(index, LocalDateTime.class))
                        .map(time -> time.toInstant(ZoneOffset.UTC))
                        .orElse(null);
            case ZONED_TIMESTAMP ->
                Optional.ofNullable(rows.getObject(index, OffsetDateTime.class))
                        .map(OffsetDateTime::toInstant)
                        .orElse(null);
        };
    }

    private static FieldType typeOf(JdbcColumn column) {
        return switch (column.family()) {
            case BOOLEAN -> FieldType.BOOLEAN;
            case INTEGER -> FieldType.BIGINT;
            case FLOAT -> FieldType.DOUBLE;
            case DECIMAL ->
                column.isBounded()
                                && column.scale() >= 0
                                && column.scale() <= Math.min(column.size(), FieldType.MAX_PRECISION)
                        ? FieldType.decimal(Math.min(column.size(), FieldType.MAX_PRECISION), column.scale())
                        : ANY_NUMBER;
            case TEXT, OTHER -> FieldType.STRING;
            case BYTES -> FieldType.BYTES;
            case JSON -> FieldType.JSON;
            case DATE, TIMESTAMP, ZONED_TIMESTAMP -> FieldType.TIMESTAMP;
        };
    }
}
