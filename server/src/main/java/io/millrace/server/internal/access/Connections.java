package io.millrace.server.internal.access;

import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.internal.Suggestions;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ConnectionHealth;
import io.millrace.server.internal.api.StoredConnections;
import io.millrace.server.internal.store.DataFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The named servers. No secret of theirs leaves it, but to their own clients. Any thread may use it. */
public final class Connections {
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_CONNECTIONS = 200;
    private static final int MAX_BYTES = 64 << 10;
    private static final String FIX =
            "add it under Connections in the console or with 'millrace connections add', or start the server with %s";

    private final DataFolder data;
    private final FileGuard files;
    private final Map<String, ClientSettings> ofAddresses = new HashMap<>();
    private final Map<String, Connection> fixed = new TreeMap<>();
    private Map<String, Connection> stored = new TreeMap<>();

    /** Why the saved connections can't be read; empty if they can. */
    private String damage = "";

    /** The operator's settings are for the operator's servers: a pipeline that names any other address gets only the address settings. */
    public Connections(DataFolder data, NamedServers given, FileGuard files) {
        this.data = data;
        this.files = files;
        for (ConnectorFactory connector : Connectors.withConnections()) {
            Map<String, String> shared =
                    new HashMap<>(given.defaultsOf(connector).values());
            shared.keySet()
                    .retainAll(
                            ConnectionKinds.typeOf(connector).addressSettings().keySet());
            ofAddresses.put(connector.scheme(), ClientSettings.of(shared));
            given.of(connector).forEach((name, server) -> fixed.put(name, fixed(name, connector, server)));
        }
        load();
    }

    /** Why the saved connections can't be read, if so. The server then runs with the fixed ones, and reads the file again at each use. */
    public synchronized Optional<String> damage() {
        if (!damage.isEmpty()) {
            load();
        }
        return Optional.of(damage).filter(why -> !why.isEmpty());
    }

    public NamedServers servers() {
        Map<String, Map<String, Endpoint>> named = new HashMap<>();
        all().forEach((name, connection) -> ConnectionKinds.connectorOf(connection)
                .ifPresent(connector -> named.computeIfAbsent(connector.scheme(), scheme -> new TreeMap<>())
                        .put(name, serverOf(connection))));
        return new NamedServers(named, ofAddresses, damage().orElse(FIX));
    }

    public List<Connection> list() throws IOException {
        requireSound();
        return all().values().stream().map(Connections::shown).toList();
    }

    public synchronized Connection save(Connection given) throws IOException {
        requireSound();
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
        ConnectorFactory connector = ConnectionKinds.connectorOf(given).orElseThrow(ConnectionKinds::unknownKind);
        ConnectionType type = ConnectionKinds.typeOf(connector);
        Connection.Builder connection = withPlainAddress(given, connector);
        Connection old = stored.getOrDefault(name, Connection.getDefaultInstance());
        for (String secret : given.getSecretsList()) {
            if (!connection.containsSettings(secret)) {
                if (!old.containsSettings(secret)
                        || !old.getAddress().equals(connection.getAddress())
                        || !ConnectionKinds.kindOf(old).equals(ConnectionKinds.kindOf(given))
                        || !type.allowedSettings().stream()
                                .filter(type::isAddress)
                                .allMatch(setting -> old.getSettingsOrDefault(setting, "")
                                        .equals(connection.getSettingsOrDefault(setting, "")))) {
                    throw new UsageException("a stored secret goes only to the address that it was given for: enter "
                            + Span.quote(secret) + " again");
                }
                connection.putSettings(secret, old.getSettingsOrThrow(secret));
            }
        }
        Connection whole = connection.build();
        checkSettings(whole, type);
        change(all -> all.put(name, whole));
        return shown(whole);
    }

    public synchronized Connection delete(String name) throws IOException {
        requireSound();
        requireNotFixed(name);
        Connection gone = named(name);
        change(all -> all.remove(name));
        return shown(gone);
    }

    public ConnectionHealth check(String name) {
        Connection connection = named(name);
        ConnectorFactory connector = ConnectionKinds.connectorOf(connection).orElseThrow(ConnectionKinds::unknownKind);
        ConnectionHealth.Builder health = ConnectionHealth.newBuilder().setTimeMs(System.currentTimeMillis());
        long startNs = System.nanoTime();
        try {
            health.setMessage(ConnectionKinds.typeOf(connector).checkHealth(serverOf(connection), CHECK_TIMEOUT))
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

    private void load() {
        try {
            data.connections().getConnectionsList().forEach(connection -> stored.put(connection.getName(), connection));
            damage = "";
        } catch (IOException e) {
            damage = e.getMessage() + ", or move it away and add the connections again";
        }
    }

    private void requireSound() throws IOException {
        if (damage().isPresent()) {
            throw new DiagnosedIOException(damage);
        }
    }

    private synchronized Map<String, Connection> all() {
        if (!damage.isEmpty()) {
            load();
        }
        Map<String, Connection> all = new TreeMap<>(stored);
        all.putAll(fixed);
        return all;
    }

    private Connection named(String name) {
        Map<String, Connection> all = all();
        return Optional.ofNullable(all.get(name))
                .orElseThrow(() -> new UnknownNameException("connection", name, all.keySet()));
    }

    private static Endpoint serverOf(Connection connection) {
        return new Endpoint(connection.getAddress(), ClientSettings.of(connection.getSettingsMap()));
    }

    /** Clients have other settings, which load classes or reach any file, and so would undo the allowed folders. */
    private void checkSettings(Connection connection, ConnectionType type) throws IOException {
        for (Map.Entry<String, String> setting : connection.getSettingsMap().entrySet()) {
            String name = setting.getKey();
            if (!type.allowedSettings().contains(name)) {
                throw new UsageException("a connection can't have the setting " + Span.quote(name) + ". "
                        + Suggestions.hint(name, type.allowedSettings(), "allowed ones")
                        + " Others go on the server's command line, in "
                        + Connectors.withConnections().stream()
                                .map(connector -> ConnectionKinds.typeOf(connector)
                                        .labels()
                                        .settingsFlag()
                                        .name())
                                .collect(Collectors.joining(" or ")));
            }
            if (type.isFile(name)) {
                files.check(Path.of(setting.getValue()));
            }
            type.checkSetting(name, setting.getValue());
        }
    }

    private void requireNotFixed(String name) {
        if (fixed.containsKey(name)) {
            throw new UsageException(
                    "the connection " + Span.quote(name) + " comes from the server's command line: change it there");
        }
    }

    /** An address's parameters become settings, so that a password among them is a secret like any other. */
    private static Connection.Builder withPlainAddress(Connection given, ConnectorFactory connector) {
        ConnectionType type = ConnectionKinds.typeOf(connector);
        String address =
                Connectors.connectionAddress(connector, given.getAddress().strip());
        if (!type.allowsAddress(address)) {
            throw ConnectionKinds.unknownKind();
        }
        Endpoint parsed = type.parse(address);
        return ConnectionKinds.connectionOf(connector)
                .setName(given.getName())
                .setAddress(parsed.address())
                .putAllSettings(given.getSettingsMap())
                .putAllSettings(parsed.client().values());
    }

    private static Connection fixed(String name, ConnectorFactory connector, Endpoint server) {
        return ConnectionKinds.connectionOf(connector)
                .setName(name)
                .setAddress(server.address())
                .putAllSettings(server.client().values())
                .setFixed(true)
                .build();
    }

    /** The operator's settings may have any name, so none of their values is shown. */
    private static Connection shown(Connection connection) {
        Connection.Builder shown = connection.toBuilder()
                .clearSettings()
                .setAddress(ClientSettings.hideInAddresses(connection.getAddress()));
        new TreeMap<>(connection.getSettingsMap()).forEach((name, value) -> {
            if (connection.getFixed()
                    || ClientSettings.isSecret(name)
                    || !ClientSettings.hideInAddresses(value).equals(value)) {
                shown.addSecrets(name);
            } else {
                shown.putSettings(name, value);
            }
        });
        return shown.build();
    }
}
