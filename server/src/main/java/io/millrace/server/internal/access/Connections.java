package io.millrace.server.internal.access;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.client.TopicList;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.internal.client.Secrets;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.KafkaAddress;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ConnectionHealth;
import io.millrace.server.internal.api.StoredConnections;
import io.millrace.server.internal.store.DataFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The named clusters and databases. No secret of theirs leaves it, but to their own clients. Any thread may use it. */
public final class Connections {
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_CONNECTIONS = 200;
    private static final int MAX_BYTES = 64 << 10;
    private static final String MEND =
            "add it under Connections in the console or with 'millrace connections add', or start the server with %s";

    private final DataFolder data;
    private final FileGuard files;
    private final ClientSettings ofAddresses;
    private final Map<String, Connection> fixed = new TreeMap<>();
    private Map<String, Connection> stored = new TreeMap<>();

    /** The operator's settings are for the operator's clusters: a pipeline that names any other address gets the registry's address alone. */
    public Connections(DataFolder data, NamedServers given, FileGuard files) throws IOException {
        this.data = data;
        this.files = files;
        this.ofAddresses = Optional.ofNullable(given.kafkaSettings().values().get(Registry.URL))
                .map(url -> ClientSettings.of(Map.of(Registry.URL, url)))
                .orElse(ClientSettings.none());
        given.clusters().forEach((name, server) -> fixed.put(name, fixed(name, Connection.Kind.KAFKA, server)));
        given.databases().forEach((name, server) -> fixed.put(name, fixed(name, Connection.Kind.DATABASE, server)));
        data.connections().getConnectionsList().forEach(connection -> stored.put(connection.getName(), connection));
    }

    public NamedServers servers() {
        return new NamedServers(
                ofKind(Connection.Kind.KAFKA),
                ofKind(Connection.Kind.DATABASE),
                ofAddresses,
                ClientSettings.none(),
                MEND);
    }

    public List<Connection> list() {
        return all().values().stream().map(Connections::shown).toList();
    }

    public synchronized Connection save(Connection given) throws IOException {
        String name = given.getName();
        if (!name.matches(NamedServers.NAME)) {
            throw new UsageException("a connection can't be named " + Span.quote(name)
                    + ": give up to 64 letters, digits, dots, hyphens and underscores");
        }
        if (given.getSerializedSize() > MAX_BYTES || (stored.size() >= MAX_CONNECTIONS && !stored.containsKey(name))) {
            throw new UsageException("a server keeps up to " + MAX_CONNECTIONS + " connections of " + MAX_BYTES
                    + " bytes each: delete one, or shorten this");
        }
        requireNotFixed(name);
        Connection.Builder connection = withPlainAddress(given);
        Connection old = stored.getOrDefault(name, Connection.getDefaultInstance());
        for (String secret : given.getSecretsList()) {
            if (!connection.containsSettings(secret)) {
                if (!old.containsSettings(secret)
                        || !old.getAddress().equals(connection.getAddress())
                        || !old.getSettingsOrDefault(Registry.URL, "")
                                .equals(connection.getSettingsOrDefault(Registry.URL, ""))) {
                    throw new UsageException("a stored secret goes only to the address that it was given for: enter "
                            + Span.quote(secret) + " again");
                }
                connection.putSettings(secret, old.getSettingsOrThrow(secret));
            }
        }
        Connection whole = connection.clearSecrets().setFixed(false).build();
        ClientRules.check(whole, files);
        change(all -> all.put(name, whole));
        return shown(whole);
    }

    public synchronized Connection delete(String name) throws IOException {
        requireNotFixed(name);
        Connection gone = named(name);
        change(all -> all.remove(name));
        return shown(gone);
    }

    public ConnectionHealth check(String name) {
        Connection connection = named(name);
        ClientSettings settings = ClientSettings.of(connection.getSettingsMap());
        ConnectionHealth.Builder health = ConnectionHealth.newBuilder();
        long startNs = System.nanoTime();
        try {
            health.setMessage(
                            connection.getKind() == Connection.Kind.KAFKA
                                    ? "Kafka; topics: "
                                            + TopicList.list(
                                                            KafkaAddress.withPorts(connection.getAddress()),
                                                            settings,
                                                            CHECK_TIMEOUT)
                                                    .size()
                                    : JdbcDatabase.at(connection.getAddress())
                                            .with(settings)
                                            .ping())
                    .setHealthy(true);
        } catch (IOException e) {
            health.setMessage(String.valueOf(e.getMessage()));
        }
        return health.setElapsedMs((int) TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs))
                .build();
    }

    private void change(Consumer<Map<String, Connection>> edit) throws IOException {
        Map<String, Connection> next = new TreeMap<>(stored);
        edit.accept(next);
        data.write(
                StoredConnections.newBuilder().addAllConnections(next.values()).build());
        stored = next;
    }

    private synchronized Map<String, Connection> all() {
        Map<String, Connection> all = new TreeMap<>(stored);
        all.putAll(fixed);
        return all;
    }

    private Connection named(String name) {
        Map<String, Connection> all = all();
        return Optional.ofNullable(all.get(name))
                .orElseThrow(() -> new UnknownNameException("connection", name, all.keySet()));
    }

    private Map<String, NamedServers.Server> ofKind(Connection.Kind kind) {
        return all().values().stream()
                .filter(connection -> connection.getKind() == kind)
                .collect(Collectors.toMap(
                        Connection::getName,
                        connection -> new NamedServers.Server(
                                connection.getAddress(), ClientSettings.of(connection.getSettingsMap()))));
    }

    private void requireNotFixed(String name) {
        if (fixed.containsKey(name)) {
            throw new UsageException(
                    "the connection " + Span.quote(name) + " comes from the server's command line: change it there");
        }
    }

    /** An address's parameters become settings, so that a password among them is a secret like any other. */
    private static Connection.Builder withPlainAddress(Connection given) {
        String address = given.getAddress().strip();
        Connection.Builder connection = given.toBuilder();
        if (given.getKind() == Connection.Kind.KAFKA) {
            String hosts = address.replaceFirst("^kafka://", "");
            return connection.setAddress(
                    KafkaAddress.ofOutput("kafka://" + hosts + "/topic").servers());
        }
        if (given.getKind() != Connection.Kind.DATABASE || !address.startsWith("jdbc:postgresql:")) {
            throw new UsageException(
                    "a connection is of the kind KAFKA, at HOST:PORT, or DATABASE, at jdbc:postgresql://HOST:PORT/DATABASE");
        }
        JdbcDatabase database = JdbcDatabase.at(address);
        return connection
                .setAddress(address.replaceFirst("(?s)\\?.*", ""))
                .putAllSettings(database.settings().values());
    }

    private static Connection fixed(String name, Connection.Kind kind, NamedServers.Server server) {
        return Connection.newBuilder()
                .setName(name)
                .setKind(kind)
                .setAddress(server.address())
                .putAllSettings(server.settings().values())
                .setFixed(true)
                .build();
    }

    /** The operator's settings may have any name, so none of their values is shown. */
    private static Connection shown(Connection connection) {
        Connection.Builder shown =
                connection.toBuilder().clearSettings().setAddress(Secrets.hideInAddresses(connection.getAddress()));
        new TreeMap<>(connection.getSettingsMap()).forEach((name, value) -> {
            if (connection.getFixed()
                    || Secrets.isSecret(name)
                    || !Secrets.hideInAddresses(value).equals(value)) {
                shown.addSecrets(name);
            } else {
                shown.putSettings(name, value);
            }
        });
        return shown.build();
    }
}
