package io.millrace.connectors.postgres.internal.table;

import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a capture needs of its server, its user and a given publication. The checks change nothing. */
public final class CaptureChecks {

    /** The first to say that a slot has lost its WAL, and to publish a partitioned table as one. */
    private static final int OLDEST_VERSION = 13;

    private static final String RIGHTS = """
            SELECT quote_ident(current_user), quote_ident(current_database()), c.relnamespace::regnamespace::text,
                   has_schema_privilege(c.relnamespace, 'USAGE') AS sees, has_table_privilege(c.oid, 'SELECT') AS selects,
                   row_security_active(c.oid) AS is_filtered, current_setting('wal_level') AS wal_level,
                   EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
                           OR rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')) AS replicates,
                   pg_has_role(c.relowner, 'USAGE') AS owns, has_database_privilege(current_database(), 'CREATE') AS creates
            FROM pg_class c WHERE c.oid = ?::oid""";

    /** Row filters and column lists came with version 15, so they are read by way of JSON. */
    private static final String PUBLISHED = """
            SELECT p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate, t.pubname IS NOT NULL, to_jsonb(t) ->> 'rowfilter',
                   ARRAY(SELECT jsonb_array_elements_text(to_jsonb(t) -> 'attnames') WHERE jsonb_typeof(to_jsonb(t) -> 'attnames') = 'array')
            FROM pg_publication p
            LEFT JOIN pg_publication_tables t ON t.pubname = p.pubname AND format('%I.%I', t.schemaname, t.tablename) = ?
            WHERE p.pubname = ?::name""";

    private CaptureChecks() {}

    /** Finds a table that can be captured. */
    public static PostgresTable tableOf(Connection connection, CaptureAddress address)
            throws SQLException, IOException {
        int version = connection.getMetaData().getDatabaseMajorVersion();
        if (version < OLDEST_VERSION) {
            throw refusal(
                    address, "the server is PostgreSQL " + version + ": upgrade it to " + OLDEST_VERSION + " or later");
        }
        PostgresTable table = PostgresTable.find(connection, address.table()).orElse(null);
        if (table == null) {
            throw refusal(
                    address,
                    "there is no such table. "
                            + Suggestions.hint(address.table().toString(), PostgresTable.names(connection), "tables"));
        }
        Optional<String> obstacle = table.obstacle();
        if (obstacle.isPresent()) {
            throw refusal(address, obstacle.get() + harmTo(connection, table));
        }
        return table;
    }

    /** Where a table has lost its key while a job was stopped, that job's publication is still there. Empty if none is. */
    private static String harmTo(Connection connection, PostgresTable table) throws SQLException {
        List<String> ours = table.isHarmedByPublishing()
                ? CatalogSql.query(
                        connection,
                        "SELECT quote_ident(pubname) FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid"
                                + " WHERE prrelid = ?::oid AND pubname ~ '^millrace_.*[0-9a-f]{16}$' ORDER BY 1",
                        row -> row.getString(1),
                        table.id())
                : List.of();
        return ours.isEmpty()
                ? ""
                : ". An earlier run has published it, so its updates and deletes may be failing now: to leave it as it is, run DROP PUBLICATION "
                        + String.join(", ", ours);
    }

    /** Names all that is missing at once, since one of the fixes takes a restart of the server. */
    public static void requireRights(Connection connection, CaptureAddress address, PostgresTable table)
            throws SQLException, IOException {
        List<String> missing =
                CatalogSql.query(connection, RIGHTS, row -> missingIn(row, address, table), table.id()).stream()
                        .flatMap(List::stream)
                        .toList();
        if (!missing.isEmpty()) {
            throw refusal(address, String.join("; and ", missing));
        }
    }

    /** Why a publication does not give all changes of these columns; empty if it does. */
    public static Optional<String> faultOf(
            Connection connection, String publication, PostgresTable table, List<String> columns) throws SQLException {
        String name = CatalogSql.quoted(publication);
        return CatalogSql.query(
                        connection, PUBLISHED, row -> faultIn(row, name, table, columns), table.name(), publication)
                .stream()
                .findFirst()
                .orElseGet(() -> Optional.of("there is no publication " + name + ": have the table's owner run "
                        + creating(publication, table)));
    }

    /** Refuses a publication that the user has named, if it has a fault. */
    public static void requirePublication(Connection connection, CaptureAddress address, TableLayout layout)
            throws SQLException, IOException {
        String publication = address.publication();
        Optional<String> fault = publication == null
                ? Optional.empty()
                : faultOf(connection, publication, layout.table(), layout.columnNames());
        if (fault.isPresent()) {
            throw refusal(address, fault.get());
        }
    }

    public static String creating(String publication, PostgresTable table) {
        return "CREATE PUBLICATION " + CatalogSql.quoted(publication) + " FOR TABLE ONLY " + table.name()
                + (table.isPartitioned() ? " WITH (publish_via_partition_root = true)" : "");
    }

    public static IOException refusal(CaptureAddress address, String reason) {
        return new IOException("can't capture " + address.table() + " in " + address.server() + ": " + reason);
    }

    private static Optional<String> faultIn(ResultSet row, String name, PostgresTable table, List<String> columns)
            throws SQLException {
        String subject = "the publication " + name;
        if (!row.getBoolean(2)) {
            return Optional.of(subject + " lacks it: name one that has it"
                    + (table.isPartitioned() ? ", with publish_via_partition_root = true" : ""));
        } else if (!row.getBoolean(1)) {
            return Optional.of(
                    subject
                            + " leaves out some of its inserts, updates, deletes and truncations: name one that publishes all four");
        } else if (row.getString(3) != null) {
            return Optional.of(
                    subject + " has only its rows where " + row.getString(3) + ": name one with no row filter");
        }
        List<String> published = CatalogSql.texts(row, 4);
        return columns.stream()
                .filter(column -> !published.isEmpty() && !published.contains(column))
                .map(column -> subject + " leaves out its column '" + column + "': name one with no column list")
                .findFirst();
    }

    private static List<String> missingIn(ResultSet row, CaptureAddress address, PostgresTable table)
            throws SQLException {
        String user = row.getString(1);
        List<String> missing = new ArrayList<>();
        if (!row.getBoolean("sees")) {
            missing.add(
                    user + " may not use its schema: run GRANT USAGE ON SCHEMA " + row.getString(3) + " TO " + user);
        }
        if (!row.getBoolean("selects")) {
            missing.add(user + " may not read it: run GRANT SELECT ON " + table.name() + " TO " + user);
        }
        if (row.getBoolean("is_filtered")) {
            missing.add("row security hides rows from " + user
                    + " that its changes would show: connect as a user with BYPASSRLS");
        }
        if (address.stopsAtEnd()) {
            return missing;
        }
        if (!row.getString("wal_level").equals("logical")) {
            missing.add("the server's wal_level is " + row.getString("wal_level")
                    + ": run ALTER SYSTEM SET wal_level = logical, and restart it");
        }
        if (!row.getBoolean("replicates")) {
            missing.add(user + " may not replicate: run ALTER ROLE " + user + " REPLICATION");
        }
        if (address.publication() == null && !(row.getBoolean("owns") && row.getBoolean("creates"))) {
            missing.add(user + " may not publish it: "
                    + (row.getBoolean("owns")
                            ? "run GRANT CREATE ON DATABASE " + row.getString(2) + " TO " + user + ", or "
                            : "")
                    + "have an administrator run " + creating("millrace", table)
                    + ", and add publication=millrace to the address");
        }
        return missing;
    }
}
