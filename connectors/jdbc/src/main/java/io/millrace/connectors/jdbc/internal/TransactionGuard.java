package io.millrace.connectors.jdbc.internal;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the transactions of one reader or writer from outliving their link to PostgreSQL, with their locks and their backend. Each setting is a
 * transaction's own, since a pooler refuses startup options and may run every transaction in another session. One thread at a time owns it.
 */
final class TransactionGuard {
    private static final String IDLE_TIMEOUT = "idle_in_transaction_session_timeout";
    private static final String NOT_PERMITTED = "42501";
    private static final int KEEPALIVE_PROBES = 3;

    private final boolean isPostgres;
    private final Map<String, Long> limits = new TreeMap<>();
    private String opening = "";
    private @Nullable Unfinished unfinished;

    /** A process id alone could be of a later session or, behind a pooler, of another client's transaction. */
    private record Unfinished(int pid, BigDecimal beganS) {}

    /** The server gives up a wait before the driver does, which would leave it waiting. */
    private TransactionGuard(JdbcDatabase database) {
        long timeoutS = database.socketTimeout().toSeconds();
        isPostgres = database.isPostgres();
        limits.put("lock_timeout", timeoutS * 1000 / 3);
        limits.put("tcp_keepalives_idle", Math.max(1, timeoutS / 2));
        limits.put("tcp_keepalives_interval", Math.max(1, timeoutS / 2 / KEEPALIVE_PROBES));
        limits.put("tcp_keepalives_count", (long) KEEPALIVE_PROBES);
    }

    /** A reader may rightly pause for as long as its job holds it back. */
    static TransactionGuard ofReader(JdbcDatabase database) {
        return new TransactionGuard(database);
    }

    static TransactionGuard ofWriter(JdbcDatabase database) {
        TransactionGuard guard = new TransactionGuard(database);
        guard.limits.put(IDLE_TIMEOUT, database.socketTimeout().toMillis() / 2);
        return guard;
    }

    /** Takes over a new connection, and begins its first transaction. */
    void connected(Connection connection) throws SQLException {
        if (!isPostgres) {
            return;
        }
        endUnfinished(connection);
        StringBuilder sql = new StringBuilder("SELECT pg_backend_pid(), CAST(extract(epoch FROM now()) AS numeric)");
        try (Statement statement = connection.createStatement();
                ResultSet own = statement.executeQuery(
                        "SELECT name, CAST(setting AS bigint) FROM pg_catalog.pg_settings WHERE name IN ('"
                                + String.join("', '", limits.keySet()) + "')")) {
            while (own.next()) {
                long limit = Objects.requireNonNull(limits.get(own.getString(1)));
                // A stricter limit of the server's stays.
                if (own.getLong(2) <= 0 || own.getLong(2) > limit) {
                    sql.append(", set_config('" + own.getString(1) + "', '" + limit + "', true)");
                }
            }
        }
        opening = sql.toString();
        begin(connection);
    }

    /** Does nothing within a transaction. */
    void begin(Connection connection) throws SQLException {
        if (isPostgres && unfinished == null) {
            try (Statement statement = connection.createStatement();
                    ResultSet began = statement.executeQuery(opening)) {
                began.next();
                unfinished = new Unfinished(began.getInt(1), began.getBigDecimal(2));
            }
        }
    }

    void commit(Connection connection) throws SQLException {
        connection.commit();
        unfinished = null;
    }

    /** No timeout ends a backend that waits for the rest of a batch, since PostgreSQL counts it as neither idle nor running a statement. */
    private void endUnfinished(Connection connection) throws SQLException {
        Unfinished left = unfinished;
        if (left == null) {
            return;
        }
        try (PreparedStatement end =
                connection.prepareStatement("SELECT pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity"
                        + " WHERE pid = ? AND CAST(extract(epoch FROM xact_start) AS numeric) = ?")) {
            end.setInt(1, left.pid);
            end.setBigDecimal(2, left.beganS);
            end.execute();
        } catch (SQLException e) {
            if (!NOT_PERMITTED.equals(e.getSQLState())) {
                throw e;
            }
            connection.rollback();
        }
        unfinished = null;
    }
}
