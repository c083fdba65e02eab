package io.millrace.connectors.jdbc.internal;

import io.millrace.engine.ClientSettings;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.UnavailableException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Setting;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A database's address and settings, and what its failures mean. Immutable. */
public final class JdbcDatabase {
    static final System.Logger LOG = System.getLogger("io.millrace.connectors.jdbc");
    public static final Setting DRIVER_SETTINGS = new Setting(Setting.Scope.CONNECTION, "jdbcConfig", "ClientSettings");

    private static final String POSTGRES = "jdbc:postgresql:";

    private static final int SOCKET_TIMEOUT_SECONDS = 60;

    /**
     * The driver would wait for ever on a server that has vanished; the times are in seconds. And it would name statements on a session that a
     * pooler then lends to another client.
     */
    private static final Map<String, String> POSTGRES_DEFAULTS = Map.of(
            "loginTimeout", "20",
            "socketTimeout", String.valueOf(SOCKET_TIMEOUT_SECONDS),
            "tcpKeepAlive", "true",
            "prepareThreshold", "0",
            "reWriteBatchedInserts", "true",
            "ApplicationName", "millrace");

    /**
     * The SQLSTATEs that pass: a lost connection, a transaction to try again, too few resources, a server that is stopping, starting or a
     * standby, a cancelled statement, and a lock that is not to be had. 08004 is a refusal. 08P01 is PgBouncer's for all that it reports, such as a
     * server that is down.
     */
    private static final Pattern PASSING =
            Pattern.compile("08(?!004)...|40...|53...|57014|57P0[1235]|25006|25P03|55P03");

    /** Bad data, a broken constraint, a row too large for an index, and a trigger's own error. */
    private static final Pattern OF_A_ROW = Pattern.compile("2[23]...|44000|54000|P0001");

    private static final int PING_SECONDS = 5;

    /** So that a ping that nobody waits for any more soon ends too. */
    private static final Map<String, String> POSTGRES_PING = Map.of(
            "loginTimeout",
            "0",
            "connectTimeout",
            String.valueOf(PING_SECONDS),
            "socketTimeout",
            String.valueOf(2 * PING_SECONDS));

    private final String url;
    private final ClientSettings settings;

    private JdbcDatabase(String url, ClientSettings settings) {
        this.url = url;
        this.settings = settings;
    }

    /** PostgreSQL's driver logs a URL that it can't parse, so the parameters go to it as properties. */
    public static JdbcDatabase at(String url) {
        if (!url.startsWith("jdbc:")) {
            throw new IllegalArgumentException(
                    "a database's address starts with jdbc:, as in jdbc:postgresql://localhost/db");
        }
        String[] parts = url.split("\\?", 2);
        if (!url.startsWith(POSTGRES)) {
            return new JdbcDatabase(url, ClientSettings.none());
        }
        if (parts[0].contains("@")) {
            throw new InvalidPipelineException(Diagnostic.of(
                    Diagnostic.Code.INVALID,
                    "a PostgreSQL address takes no user or password before its host",
                    DRIVER_SETTINGS.advise("put them in")));
        }
        if (parts[0].matches("(?s).*[&;].*=.*")) {
            throw new IllegalArgumentException(
                    "the parameters of a PostgreSQL address start with a question mark: write /database?name=value&name=value");
        }
        Map<String, String> parameters = new HashMap<>();
        for (String parameter : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            String[] named = parameter.split("=", 2);
            try {
                parameters.put(named[0], named.length == 1 ? "" : URLDecoder.decode(named[1], StandardCharsets.UTF_8));
            } catch (IllegalArgumentException quotesTheValue) {
                throw new IllegalArgumentException(
                        "in the database's address, " + named[0] + " has a % with no two hex digits: write it as %25");
            }
        }
        return new JdbcDatabase(parts[0], ClientSettings.of(parameters));
    }

    /** With further settings. Those that it has, such as the address's own, count first. */
    public JdbcDatabase with(ClientSettings more) {
        Map<String, String> all = new HashMap<>(more.values());
        all.putAll(settings.values());
        return new JdbcDatabase(url, ClientSettings.of(all));
    }

    /** For what a standby can't do. Of several hosts, the driver would take the first that answers. */
    public JdbcDatabase onPrimary() {
        return isPostgres() && url.matches("(?s)jdbc:postgresql://[^/]*,.*")
                ? with(ClientSettings.none().with("targetServerType", "primary"))
                : this;
    }

    /** Logs in, and gives the product's name and version within five seconds. A failure's message is fit to show to a user. */
    public String ping() throws IOException {
        return ping(Duration.ofSeconds(PING_SECONDS));
    }

    public String ping(Duration timeout) throws IOException {
        // JDBC's own login timeout is one for the whole JVM.
        FutureTask<String> asking = new FutureTask<>(this::product);
        Thread thread = new Thread(asking, "millrace-database-ping");
        thread.setDaemon(true);
        thread.start();
        try {
            return asking.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw failure(
                    "open a session",
                    e.getCause() instanceof SQLException own ? own : new SQLException(String.valueOf(e.getCause())));
        } catch (TimeoutException e) {
            throw new UnavailableException(
                    this + " gave no answer within " + timeout.toMillis()
                            + " ms: check that the server is up, and its address",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the wait for " + this + " was interrupted");
        } finally {
            asking.cancel(true);
        }
    }

    /** The driver's settings, including the parameters of the address. */
    public ClientSettings settings() {
        return settings;
    }

    /** How long PostgreSQL's driver waits for an answer, or the default if it has no limit. */
    Duration socketTimeout() {
        String seconds = settings.values().getOrDefault("socketTimeout", "");
        return Duration.ofSeconds(seconds.matches("[1-9]\\d{0,5}") ? Long.parseLong(seconds) : SOCKET_TIMEOUT_SECONDS);
    }

    boolean isPostgres() {
        return url.startsWith(POSTGRES);
    }

    /** A connection that commits nothing by itself. */
    Connection connect() throws SQLException {
        return connect(Map.of());
    }

    /** The same with settings that count before all others. */
    public Connection connect(Map<String, String> fixed) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(isPostgres() ? POSTGRES_DEFAULTS : Map.of());
        properties.putAll(settings.values());
        properties.putAll(fixed);
        Connection connection = driver().connect(url, properties);
        try {
            if (isPostgres()) {
                // The driver gives the session the JVM's zone, on which no result may depend.
                execute(connection, "SET TIME ZONE 'UTC'");
            }
            connection.setAutoCommit(false);
            return connection;
        } catch (SQLException e) {
            close(connection);
            throw e;
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** What is not committed is rolled back first, since JDBC leaves it to the driver what a close does with it. */
    static void close(@Nullable Connection connection) {
        try (connection) {
            if (connection != null) {
                connection.rollback();
            }
        } catch (SQLException e) {
            LOG.log(System.Logger.Level.DEBUG, "a connection was broken before its close: " + e.getSQLState());
        }
    }

    public IOException failure(String doing, SQLException failure) {
        SQLException cause = ownOf(failure);
        String message = "can't " + doing + " in " + this + ": " + reason(failure);
        boolean passes = cause instanceof SQLTransientException
                || cause instanceof SQLRecoverableException
                || PASSING.matcher(String.valueOf(cause.getSQLState())).matches();
        return passes
                ? new UnavailableException(message, settings.hideIn(cause))
                : new IOException(message, settings.hideIn(cause));
    }

    static boolean isOfARow(SQLException failure) {
        return OF_A_ROW.matcher(String.valueOf(ownOf(failure).getSQLState())).matches();
    }

    String reason(SQLException failure) {
        return settings.hideIn(String.valueOf(ownOf(failure).getMessage()))
                .replaceAll("\\s*\\R\\s*", "; ")
                .replaceFirst("\\.$", "");
    }

    /** Without parameters or a user, since any of them may be a secret. */
    @Override
    public String toString() {
        return url.replaceFirst("[?;&].*", "").replaceFirst("(?<=//|thin:).*@", "");
    }

    /** A batch's failure quotes the whole statement, and the next one says what went wrong. */
    private static SQLException ownOf(SQLException failure) {
        return Objects.requireNonNullElse(failure.getNextException(), failure);
    }

    private String product() throws SQLException {
        Connection connection = connect(isPostgres() ? POSTGRES_PING : Map.of());
        try {
            DatabaseMetaData meta = connection.getMetaData();
            return meta.getDatabaseProductName() + " " + meta.getDatabaseProductVersion();
        } finally {
            close(connection);
        }
    }

    private Driver driver() throws SQLException {
        try {
            return DriverManager.getDriver(url);
        } catch (SQLException none) {
            throw new SQLException(
                    "no JDBC driver on the class path takes this address; PostgreSQL's is like jdbc:postgresql://host:5432/database",
                    none);
        }
    }
}
