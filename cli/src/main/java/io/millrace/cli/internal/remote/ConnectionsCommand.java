package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.access.ConnectionKinds;
import io.millrace.server.internal.api.Connection;
import io.millrace.server.internal.api.ConnectionHealth;
import io.millrace.server.internal.api.ConnectionRequest;
import io.millrace.server.internal.api.ListConnectionsRequest;
import io.millrace.server.internal.api.ListConnectionsResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace connections}, and its verbs. */
@Command(
        name = "connections",
        description = "List a server's Kafka clusters, databases and search servers, or add, check or delete one.")
final class ConnectionsCommand extends RemoteCommand {
    ConnectionsCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException {
        ListConnectionsResponse answer = client().call(
                        "ListConnections",
                        ListConnectionsRequest.getDefaultInstance(),
                        ListConnectionsResponse.newBuilder(),
                        ControlClient.SOON)
                .build();
        print(
                answer,
                () -> new TextTable(List.of("name", "kind", "address", "from", "settings"), column -> false)
                        .lines(answer.getConnectionsList().stream()
                                .map(ConnectionsCommand::cells)
                                .toList()));
        return ExitCodes.SUCCESS;
    }

    @Command(name = "add", description = "Save a connection, in place of any of that name.")
    int add(
            @Parameters(paramLabel = "NAME", description = "What pipelines call it.") String name,
            @Parameters(
                            paramLabel = "ADDRESS",
                            description =
                                    "HOST:PORT[,HOST:PORT] for Kafka, jdbc:postgresql://HOST:PORT/DATABASE, or SCHEME://HOST:PORT for elasticsearch, opensearch or weaviate.")
                    String address,
            @Option(
                            names = "--config",
                            paramLabel = "FILE",
                            description =
                                    "The client's properties, such as user and password. $${VAR} is an environment variable.")
                    @Nullable
                    Path config)
            throws IOException {
        if (address.matches("(?is)https?://.*")) {
            throw new UsageException("a URL doesn't say what its server is: write SCHEME://HOST:PORT, such as"
                    + " elasticsearch://HOST:PORT, with ?tls=true after it for HTTPS");
        }
        // An address with no scheme is a list of hosts.
        ConnectorFactory connector = Connectors.withConnections().contains(Connectors.of(address))
                ? Connectors.of(address)
                : Connectors.withFolders().get(0);
        Connection connection = ConnectionKinds.connectionOf(connector)
                .setName(name)
                .setAddress(
                        Connectors.folder(connector).isEmpty()
                                ? address
                                : address.replaceFirst(
                                        "(?i)^" + Pattern.quote(connector.scheme()) + "://([^/]*)/?$", "$1"))
                .putAllSettings(config == null ? Map.of() : settingsIn(config))
                .build();
        Connection saved = client().call("SaveConnection", connection, Connection.newBuilder(), ControlClient.SOON)
                .build();
        print(saved, () -> saved.getName() + ": saved");
        return ExitCodes.SUCCESS;
    }

    @Command(name = "check", description = "Have the server try a connection.")
    int check(@Parameters(paramLabel = "NAME", description = "The connection.") String name) throws IOException {
        ConnectionHealth health = client().call(
                        "CheckConnection", named(name), ConnectionHealth.newBuilder(), ControlClient.WHENEVER)
                .build();
        print(
                health,
                () -> name + ": " + (health.getHealthy() ? "healthy" : "not healthy") + " at "
                        + ApiText.time(health.getTimeMs()) + ", after " + health.getElapsedMs() + " ms: "
                        + health.getMessage());
        return health.getHealthy() ? ExitCodes.SUCCESS : ExitCodes.FAILED;
    }

    @Command(name = "delete", description = "Remove a connection and its secrets.")
    int delete(@Parameters(paramLabel = "NAME", description = "The connection.") String name) throws IOException {
        Connection deleted = client().call("DeleteConnection", named(name), Connection.newBuilder(), ControlClient.SOON)
                .build();
        print(deleted, () -> name + ": deleted");
        return ExitCodes.SUCCESS;
    }

    private Map<String, String> settingsIn(Path file) {
        try {
            return ClientSettings.read(file, terminal.environment()::get).values();
        } catch (IOException e) {
            throw new UsageException(e);
        }
    }

    private static ConnectionRequest named(String name) {
        return ConnectionRequest.newBuilder().setName(name).build();
    }

    private static List<String> cells(Connection connection) {
        Map<String, String> settings = new TreeMap<>(connection.getSettingsMap());
        connection.getSecretsList().forEach(secret -> settings.put(secret, "[hidden]"));
        return List.of(
                connection.getName(),
                ConnectionKinds.kindOf(connection),
                connection.getAddress(),
                connection.getFixed() ? "serve" : "saved",
                settings.entrySet().stream().map(Object::toString).collect(Collectors.joining(", ")));
    }
}
