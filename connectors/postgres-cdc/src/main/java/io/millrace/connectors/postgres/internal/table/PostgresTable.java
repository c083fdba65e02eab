package io.millrace.connectors.postgres.internal.table;

import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.row.internal.NameMatcher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table, as the catalog has it at one time. Immutable.
 *
 * @param name with its schema, and quoted where SQL needs that
 * @param members the table itself, and then all its partitions or inheriting children
 */
public record PostgresTable(long id, String name, List<PostgresColumn> columns, List<Member> members) {

    private static final String NAMES = """
            SELECT c.oid, n.nspname::text, c.relname::text, format('%I.%I', n.nspname, c.relname)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND\s""";

    private static final String MEMBERS = """
            WITH RECURSIVE m(oid) AS (SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN m ON inhparent = m.oid)
            SELECT c.oid::regclass::text, c.relkind, c.relpersistence = 'p', c.relreplident = 'n', c.relfilenode, i.indimmediate,
                   ARRAY(SELECT attname::text FROM pg_attribute
                         WHERE attrelid = c.oid AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]) ORDER BY attnum)
            FROM m JOIN pg_class c ON c.oid = m.oid
            LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid
                 AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
            ORDER BY c.oid <> ?::oid, c.oid""";

    private static final String COLUMNS = """
            SELECT a.attname::text, a.atttypid, format_type(a.atttypid, a.atttypmod), b.oid, b.modifier, a.attgenerated <> '',
                   a.xmin::text || ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid IN (b.oid, b.element) ORDER BY oid)::text
            FROM pg_attribute a, LATERAL (
                WITH RECURSIVE t(oid, modifier, element, base, base_modifier) AS (
                    SELECT oid, a.atttypmod, typelem, typbasetype, typtypmod FROM pg_type WHERE oid = a.atttypid
                    UNION ALL
                    SELECT p.oid, t.base_modifier, p.typelem, p.typbasetype, p.typtypmod FROM pg_type p JOIN t ON p.oid = t.base)
                SELECT * FROM t WHERE base = 0) b
            WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""";

    /**
     * The table, or one that holds some of its rows.
     *
     * @param kind the catalog's letter: r for a plain table, p for a partitioned one
     * @param file changes when it is truncated or rewritten
     * @param key the columns of its replica identity's index, or else of its primary key
     */
    public record Member(
            String name,
            String kind,
            boolean isLogged,
            boolean hidesKey,
            long file,
            boolean checksKeyAtOnce,
            List<String> key) {}

    private record Named(long id, String schema, String name, String sql) {}

    /** A name finds a table in another letter case where only one fits. */
    public static Optional<PostgresTable> find(Connection connection, TableName wanted) throws SQLException {
        String schema = wanted.schema();
        List<Named> alike = schema == null
                ? named(connection, "pg_table_is_visible(c.oid) AND lower(c.relname) = lower(?::name)", wanted.name())
                : named(
                        connection,
                        "lower(n.nspname) = lower(?::name) AND lower(c.relname) = lower(?::name)",
                        schema,
                        wanted.name());
        Named found = NameMatcher.find(
                        wanted.toString(), alike, each -> schema == null ? each.name : each.schema + "." + each.name)
                .orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        List<PostgresColumn> columns = CatalogSql.query(
                connection,
                COLUMNS,
                row -> new PostgresColumn(
                        row.getString(1),
                        (int) row.getLong(2),
                        row.getString(3),
                        (int) row.getLong(4),
                        row.getInt(5),
                        row.getBoolean(6),
                        row.getString(7)),
                found.id);
        List<Member> members = CatalogSql.query(
                connection,
                MEMBERS,
                row -> new Member(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getLong(5),
                        row.getBoolean(6),
                        CatalogSql.texts(row, 7)),
                found.id,
                found.id);
        return members.isEmpty()
                ? Optional.empty()
                : Optional.of(new PostgresTable(found.id, found.sql, columns, members));
    }

    /** The users' tables, as an address names them. */
    public static List<String> names(Connection connection) throws SQLException {
        return CatalogSql.query(connection, """
                SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)' ORDER BY 1""", row -> row.getString(1));
    }

    public List<String> key() {
        return members.get(0).key();
    }

    public boolean isPartitioned() {
        return members.get(0).kind().equals("p");
    }

    public Optional<PostgresColumn> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    /** Why its changes can't be captured, with the fix; empty if they can. */
    public Optional<String> obstacle() {
        if (members.size() > 1 && !isPartitioned()) {
            return Optional.of(
                    members.get(1).name
                            + " inherits from it, and no key holds across the two: capture each inheriting table by itself, or make them partitions");
        }
        return members.stream().flatMap(member -> obstacleOf(member).stream()).findFirst();
    }

    /** Whether the server refuses some of its updates and deletes while it is published. */
    public boolean isHarmedByPublishing() {
        return members.stream()
                .limit(isPartitioned() ? members.size() : 1)
                .anyMatch(member -> member.hidesKey || member.key.isEmpty() || !member.checksKeyAtOnce);
    }

    private Optional<String> obstacleOf(Member member) {
        String subject = member.equals(members.get(0)) ? "it" : "its partition " + member.name;
        String alter = "ALTER TABLE " + member.name;
        if (!member.kind.equals("r") && !member.kind.equals("p")) {
            return Optional.of(subject
                    + " is a view or a foreign table, which has no changes of its own: capture the tables behind it");
        } else if (!member.isLogged) {
            return Optional.of(
                    subject + " is unlogged, so the WAL has none of its changes: run " + alter + " SET LOGGED");
        } else if (member.hidesKey) {
            return Optional.of(subject
                    + " has REPLICA IDENTITY NOTHING, so publishing it would make its updates and deletes fail: run "
                    + alter + " REPLICA IDENTITY DEFAULT");
        } else if (member.key.isEmpty()) {
            return Optional.of(subject
                    + " has no key to find a changed row by, and publishing it could make its updates and deletes fail: run "
                    + alter + " ADD PRIMARY KEY (...), or name a unique index with REPLICA IDENTITY USING INDEX");
        } else if (!member.checksKeyAtOnce) {
            return Optional.of(subject
                    + " has a deferrable primary key, which two rows can share for a while: make it NOT DEFERRABLE, or name a unique index with "
                    + alter + " REPLICA IDENTITY USING INDEX");
        } else if (!Set.copyOf(member.key).equals(Set.copyOf(key()))) {
            return Optional.of(subject + " has the replica identity " + member.key + ", and the table has " + key()
                    + ": give both the same");
        }
        return columns.stream()
                .filter(column -> column.isGenerated() && member.key.contains(column.name()))
                .map(column -> "its key has the generated column '" + column.name()
                        + "', which the server does not send: name another unique index with " + alter
                        + " REPLICA IDENTITY USING INDEX")
                .findFirst();
    }

    private static List<Named> named(Connection connection, String condition, Object... values) throws SQLException {
        return CatalogSql.query(
                connection,
                NAMES + condition,
                row -> new Named(row.getLong(1), row.getString(2), row.getString(3), row.getString(4)),
                values);
    }
}
