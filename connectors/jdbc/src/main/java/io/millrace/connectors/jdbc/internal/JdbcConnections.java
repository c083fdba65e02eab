package io.millrace.connectors.jdbc.internal;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Named databases, which a source or a sink gives in its {@code connection}. */
final class JdbcConnections implements ConnectionType {
    @Override
    public Labels labels() {
        return new Labels(
                "database",
                "Database",
                "database connection",
                "jdbc:postgresql://HOST:PORT/DATABASE",
                "risk=jdbc:postgresql://localhost/risk",
                new CommandFlag("--database", "NAME=JDBC_URL", "A database, for a pipeline file's \"connection\"."),
                new CommandFlag(
                        "--jdbc-config", "FILE", "The same for the database's driver, such as user and password."));
    }

    @Override
    public Optional<String> folder() {
        return Optional.empty();
    }

    @Override
    public Endpoint parse(String address) {
        return new Endpoint(
                address.replaceFirst("(?s)\\?.*", ""), JdbcDatabase.at(address).settings());
    }

    @Override
    public String checkHealth(Endpoint server, Duration timeout) throws IOException {
        return JdbcConnector.databaseOf(server).ping(timeout);
    }

    @Override
    public List<String> allowedSettings() {
        return List.of(
                "user",
                "password",
                "ssl",
                "sslmode",
                "sslrootcert",
                "sslcert",
                "sslkey",
                "sslpassword",
                "currentSchema",
                "ApplicationName",
                "connectTimeout",
                "loginTimeout",
                "socketTimeout",
                "prepareThreshold",
                "targetServerType",
                "tcpKeepAlive");
    }

    @Override
    public List<String> usualSettings() {
        return List.of("user", "password");
    }

    @Override
    public boolean isFile(String setting) {
        return setting.matches("ssl(rootcert|cert|key)");
    }

    /** The addresses of other drivers can run scripts and open files. */
    @Override
    public boolean allowsAddress(String address) {
        return address.startsWith("jdbc:postgresql:");
    }
}
