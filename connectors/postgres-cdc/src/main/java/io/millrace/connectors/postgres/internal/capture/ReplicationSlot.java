package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CaptureChecks;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.PostgresTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.postgresql.replication.LogSequenceNumber;

/** A slot of ours, and the publication of the same name. Immutable. */
public record ReplicationSlot(String name, boolean isTemporary) {

    private static final String TEMPORARY = "millrace_temporary_";
    private static final int MAX_TABLE_CHARS = 30;
    private static final String IN_USE = "55006";

    /** A server takes a moment to see that a session has ended. */
    private static final int DROP_ATTEMPTS = 100;

    private static final long DROP_PAUSE_NS = 20_000_000;

    /** The first key of our advisory locks: "mill" in ASCII. */
    private static final int LOCKS = 0x6d696c6c;

    /**
     * @param confirmedLsn where its stream starts at the earliest
     * @param retainedBytes the WAL that the server keeps for it
     */
    record State(long confirmedLsn, boolean isLost, long retainedBytes) {}

    /** That of a journal's input. Servers store the name, so it must not change. */
    public static ReplicationSlot of(CaptureAddress address, String reader) {
        String table = address.table().name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        long hash =
                UUID.nameUUIDFromBytes(reader.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
        return new ReplicationSlot(
                "millrace_" + table.substring(0, Math.min(table.length(), MAX_TABLE_CHARS)) + "_"
                        + HexFormat.of().toHexDigits(hash),
                false);
    }

    /** One that ends with its session. */
    static ReplicationSlot temporary() {
        return new ReplicationSlot(TEMPORARY + UUID.randomUUID().toString().replace("-", ""), true);
    }

    /** Drops the slots and the publications of these readers, and says which there were. */
    public static List<String> release(CaptureAddress address, JdbcDatabase database, Set<String> readers)
            throws IOException {
        List<ReplicationSlot> slots =
                readers.stream().sorted().map(reader -> of(address, reader)).toList();
        try (Connection connection = CatalogSql.connect(database, Map.of())) {
            List<String> dropped = new ArrayList<>();
            for (ReplicationSlot slot : slots) {
                dropped.addAll(slot.drop(connection));
            }
            dropAbandoned(connection);
            return dropped;
        } catch (SQLException e) {
            String names = slots.stream().map(ReplicationSlot::name).collect(Collectors.joining(" or "));
            throw new IOException(
                    database.failure("drop a replication slot", e).getMessage()
                            + (IN_USE.equals(e.getSQLState())
                                    ? ": stop the job that reads it"
                                    : ". If the server has the slot " + names
                                            + ", it keeps WAL without limit: drop it with pg_drop_replication_slot, and the publication of that name too"));
        }
    }

    /** Drops the publications of jobs with no journal that were killed. A session that still uses one holds its lock. */
    static void dropAbandoned(Connection connection) throws SQLException {
        for (String name : CatalogSql.query(
                connection,
                "SELECT pubname::text FROM pg_publication WHERE CASE WHEN pubname ~ ? AND pg_has_role(pubowner, 'USAGE') THEN pg_try_advisory_xact_lock(?, hashtext(pubname)) END",
                row -> row.getString(1),
                "^" + TEMPORARY + "[0-9a-f]{32}$",
                LOCKS)) {
            new ReplicationSlot(name, true).unpublish(connection);
        }
    }

    Optional<State> state(Connection connection) throws SQLException {
        return CatalogSql.query(
                        connection, """
                SELECT confirmed_flush_lsn - '0/0', wal_status = 'lost' OR confirmed_flush_lsn IS NULL, pg_current_wal_lsn() - restart_lsn
                FROM pg_replication_slots WHERE slot_name = ?::name AND database = current_database()""", row -> new State(row.getLong(1), row.getBoolean(2), row.getLong(3)), name)
                .stream()
                .findFirst();
    }

    /** It has to be there before the slot, which reads each change by the catalog of that change's time. */
    void publish(Connection session, PostgresTable table) throws SQLException {
        if (isTemporary) {
            CatalogSql.execute(session, "SELECT pg_advisory_lock(" + LOCKS + ", hashtext('" + name + "'))");
        }
        CatalogSql.execute(session, CaptureChecks.creating(name, table));
    }

    /** Makes the slot, and leaves the session in a transaction that sees the database as of the LSN that it returns. It waits for open transactions. */
    long create(Connection session) throws SQLException {
        CatalogSql.execute(session, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
        return CatalogSql.query(
                        session,
                        "CREATE_REPLICATION_SLOT " + name + (isTemporary ? " TEMPORARY" : "")
                                + " LOGICAL pgoutput USE_SNAPSHOT",
                        row -> LogSequenceNumber.valueOf(row.getString("consistent_point"))
                                .asLong())
                .get(0);
    }

    /** The slot goes first, so that one which is in use keeps its publication. */
    List<String> drop(Connection connection) throws SQLException {
        List<String> dropped = new ArrayList<>();
        if (!isTemporary && dropSlot(connection)) {
            dropped.add("the replication slot " + name);
        }
        if (unpublish(connection)) {
            dropped.add("the publication " + name);
        }
        return dropped;
    }

    boolean unpublish(Connection connection) throws SQLException {
        boolean exists = !CatalogSql.query(
                        connection, "SELECT FROM pg_publication WHERE pubname = ?::name", row -> true, name)
                .isEmpty();
        if (exists) {
            CatalogSql.execute(connection, "DROP PUBLICATION IF EXISTS " + name);
        }
        return exists;
    }

    static boolean isInUse(SQLException failure) {
        return IN_USE.equals(failure.getSQLState());
    }

    private boolean dropSlot(Connection connection) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return !CatalogSql.query(
                                connection,
                                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?::name AND database = current_database()",
                                row -> true,
                                name)
                        .isEmpty();
            } catch (SQLException e) {
                if (!isInUse(e) || attempt == DROP_ATTEMPTS) {
                    throw e;
                }
                LockSupport.parkNanos(DROP_PAUSE_NS);
            }
        }
    }
}
