package io.millrace.connectors.jdbc.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What PostgreSQL's own tables say of one table. Its driver misses what a domain rests on, and which of an index's columns are its key. */
record PostgresCatalog(Connection connection, String quotedTable) {
    /** Each column, down through its domains and an array's elements to a plain type. */
    private static final String TYPES = """
            WITH RECURSIVE walk(name, declared, type, typmod, is_array, is_domain, not_null, has_default, base) AS (
                SELECT attname, format_type(atttypid, atttypmod), atttypid, atttypmod, false, false, attnotnull, atthasdef, atttypid
                FROM pg_catalog.pg_attribute WHERE attrelid = CAST(? AS regclass) AND attnum > 0 AND NOT attisdropped
              UNION ALL
                SELECT name, declared,
                       CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END,
                       CASE WHEN typtype = 'd' THEN typtypmod ELSE typmod END,
                       is_array OR typtype <> 'd',
                       is_domain OR (typtype = 'd' AND NOT is_array),
                       not_null OR (typnotnull AND NOT is_array),
                       has_default OR (typdefault IS NOT NULL AND NOT is_array),
                       CASE WHEN typtype = 'd' AND NOT is_array THEN typbasetype ELSE base END
                FROM walk JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd' OR typcategory = 'A' AND typelem <> 0)
            SELECT walk.*, typname, format_type(base, -1) AS base_name, scale(CAST(CAST('0' AS money) AS numeric)) AS money_scale
            FROM walk JOIN pg_catalog.pg_type t ON t.oid = type WHERE NOT (typtype = 'd' OR typcategory = 'A' AND typelem <> 0)""";

    private static final String INDEXES = """
            SELECT CAST(CAST(indexrelid AS regclass) AS text), indimmediate, indisvalid, indpred IS NULL, indexprs IS NULL,
                   ARRAY(SELECT CAST(attname AS text) FROM pg_catalog.pg_attribute
                         WHERE attrelid = indrelid AND attnum = ANY ((CAST(indkey AS int2[]))[0:indnkeyatts - 1]))
            FROM pg_catalog.pg_index WHERE indrelid = CAST(? AS regclass) AND indisunique ORDER BY 1""";

    /** The driver's columns, each with the type that its values really get. */
    List<TargetColumn> resolve(List<JdbcColumn> columns) throws SQLException {
        Map<String, JdbcColumn> byName = new LinkedHashMap<>();
        columns.forEach(column -> byName.put(column.name(), column));
        Map<String, TargetColumn> resolved = new HashMap<>();
        try (PreparedStatement select = prepare(TYPES);
                ResultSet rows = select.executeQuery()) {
            while (rows.next()) {
                JdbcColumn told = byName.get(rows.getString("name"));
                if (told != null) {
                    resolved.put(told.name(), columnOf(rows, told));
                }
            }
        }
        return columns.stream()
                .map(column -> resolved.getOrDefault(column.name(), TargetColumn.of(column)))
                .toList();
    }

    /** Why ON CONFLICT can't go by these columns; empty if it can. It takes every valid and whole index of just them, and none may be deferrable. */
    Optional<String> obstacleToUpsert(Set<String> key, String lacking) throws SQLException {
        boolean hasIndex = false;
        List<String> near = new ArrayList<>();
        try (PreparedStatement select = prepare(INDEXES);
                ResultSet rows = select.executeQuery()) {
            while (rows.next()) {
                String index = "'" + rows.getString(1) + "'";
                if (!rows.getBoolean(5)) {
                    near.add(index + " is on an expression");
                } else if (key.equals(Set.of((Object[]) rows.getArray(6).getArray()))) {
                    if (!rows.getBoolean(3)) {
                        near.add(index + " is invalid");
                    } else if (!rows.getBoolean(4)) {
                        near.add(index + " covers only some rows");
                    } else if (!rows.getBoolean(2)) {
                        return Optional.of("its key " + index
                                + " is deferrable, and PostgreSQL upserts only by one that is NOT DEFERRABLE");
                    } else {
                        hasIndex = true;
                    }
                }
            }
        }
        return hasIndex
                ? Optional.empty()
                : Optional.of(lacking + (near.isEmpty() ? "" : " (" + String.join(", ", near) + ")"));
    }

    private static TargetColumn columnOf(ResultSet row, JdbcColumn told) throws SQLException {
        String type = row.getString("typname");
        int typmod = row.getInt("typmod");
        boolean isArray = row.getBoolean("is_array");
        boolean isDomain = row.getBoolean("is_domain");
        int jdbcType = isArray ? Types.ARRAY : jdbcTypeOf(type);
        // A modifier counts from 4, but for a time's. A numeric's has its precision above a signed scale of 11 bits.
        int modifier = typmod - 4;
        int size = typmod < 0 ? 0 : jdbcType == Types.NUMERIC ? modifier >> 16 : modifier;
        int scale = jdbcType == Types.NUMERIC
                ? typmod < 0 ? 0 : ((modifier & 0x7ff) ^ 1024) - 1024
                : typmod < 0 ? 6 : typmod;
        boolean isRequired = !row.getBoolean("has_default")
                && (told.isRequired() || (isDomain && row.getBoolean("not_null") && !told.isGenerated()));
        JdbcColumn column = new JdbcColumn(
                told.name(), jdbcType, type + (isArray ? "[]" : ""), size, scale, isRequired, told.isGenerated());
        String declared = row.getString("declared");
        return new TargetColumn(
                column,
                isDomain
                        ? declared + ", a domain over " + column.spelledType()
                        : column.family() == JdbcColumn.Family.OTHER ? declared : column.spelledType(),
                isDomain ? row.getString("base_name") : null,
                column.family() == JdbcColumn.Family.OTHER
                        ? TextRounding.of(declared, type, typmod >= 0, isArray, row.getInt("money_scale"))
                        : TextRounding.NONE);
    }

    private static int jdbcTypeOf(String type) {
        return switch (type) {
            case "bool" -> Types.BOOLEAN;
            case "int2", "int4", "int8", "oid" -> Types.BIGINT;
            case "numeric" -> Types.NUMERIC;
            case "float4" -> Types.REAL;
            case "float8" -> Types.DOUBLE;
            case "bpchar" -> Types.CHAR;
            case "text", "varchar" -> Types.VARCHAR;
            case "bytea" -> Types.BINARY;
            case "date" -> Types.DATE;
            case "timestamp", "timestamptz" -> Types.TIMESTAMP;
            default -> Types.OTHER;
        };
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        statement.setString(1, quotedTable);
        return statement;
    }
}
