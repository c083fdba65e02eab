package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.api.BorrowedConnections;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.Endpoint;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The tree in which paths name files and topics, seen from a working folder. Immutable.
 *
 * @param folder where relative paths start: a folder, one under a connector's root such as {@code /dev/kafka}, or the empty path for the process's own
 */
public record PathResolver(Path folder, NamedServers servers) {
    private static final Duration LIST_TIMEOUT = Duration.ofSeconds(5);

    /** The path as it is named from anywhere in this process. An address, and the dash of a standard stream, stay as they are. */
    public String resolve(String path) {
        if (path.equals("-") || (!path.startsWith("/") && Connectors.isServer(path))) {
            return path;
        }
        try {
            Path whole = folder.resolve(
                    path.matches("(?s)~(/.*)?") ? System.getProperty("user.home") + path.substring(1) : path);
            return (mountedAt(whole).isPresent() || mountedAt(whole.normalize()).isPresent()
                            ? whole.normalize()
                            : whole)
                    .toString();
        } catch (InvalidPathException e) {
            throw new UsageException(Span.quote(path) + " is no path: " + e.getReason());
        }
    }

    /** The same tree from another folder, which has to be there. */
    public PathResolver at(String path) throws IOException {
        Path other = Path.of(resolve(path)).toAbsolutePath().normalize();
        Optional<ConnectorFactory> mounted = mountedAt(other);
        if (mounted.isPresent()) {
            list(mounted.get(), other, false);
        } else if (!Files.isDirectory(other)) {
            throw new IOException(path + " is no folder");
        }
        return new PathResolver(other, servers);
    }

    /** The names in a folder, in order. Those of folders end in a slash. */
    public List<String> list(String path) throws IOException {
        Path whole = Path.of(resolve(path)).toAbsolutePath().normalize();
        Optional<ConnectorFactory> mounted = mountedAt(whole);
        if (mounted.isPresent()) {
            return list(mounted.get(), whole, true);
        }
        if (!Files.isDirectory(whole)) {
            throw new IOException(path + " is no folder");
        }
        try (Stream<Path> entries = Files.list(whole)) {
            return Stream.concat(
                            entries.map(entry -> entry.getFileName() + (Files.isDirectory(entry) ? "/" : "")),
                            Connectors.withFolders().stream()
                                    .map(connector -> Path.of(Connectors.root(connector)))
                                    .filter(root -> whole.equals(root.getParent()))
                                    .map(root -> root.getFileName() + "/"))
                    .sorted()
                    .toList();
        }
    }

    /** What tells a source's or a sink's file or topic from any other, however its path is written. Empty if nothing does. */
    public Optional<String> identity(NodeSettings settings) throws IOException {
        String path = resolve(settings.value("path").orElse("-"));
        ConnectorFactory connector = Connectors.of(path);
        if (Connectors.isServer(path)) {
            return UsageException.wording(
                    () -> connector.identity(servers.at(connector, path).address()));
        }
        if (path.equals("-") || (Files.exists(Path.of(path)) && !Files.isRegularFile(Path.of(path)))) {
            return Optional.empty();
        }
        return Optional.of(real(Path.of(path)).toString());
    }

    /** Where a path leads through its links, whether or not a file is there yet. */
    public static Path real(Path path) throws IOException {
        Path whole = path.toAbsolutePath();
        if (Files.exists(whole) || whole.getParent() == null) {
            return whole.toRealPath();
        }
        if (Files.isSymbolicLink(whole)) {
            throw new IOException(path + " is a link to nothing: name the file itself");
        }
        return real(whole.getParent()).resolve(whole.getFileName()).normalize();
    }

    /** Has a source's server {@linkplain ConnectorFactory#release drop} what it keeps for these readers. */
    public List<String> release(NodeSettings source, Set<String> readers) throws IOException {
        try {
            return connectorOf(source).release(endpointOf(source), readers);
        } catch (IllegalArgumentException e) {
            throw new UsageException(e);
        }
    }

    /** The connector that a source's or a sink's settings name. */
    ConnectorFactory connectorOf(NodeSettings settings) {
        return settings.value(Connectors.CONNECTION)
                .map(servers::connectorOf)
                .orElseGet(() -> Connectors.of(resolve(settings.value("path").orElse("-"))));
    }

    /** The settings as that connector gets them. */
    Endpoint endpointOf(NodeSettings settings) {
        ConnectorFactory connector = connectorOf(settings);
        Endpoint server = settings.value(Connectors.CONNECTION)
                .map(name -> servers.get(connector, name))
                .orElseGet(() ->
                        servers.at(connector, resolve(settings.value("path").orElse("-"))));
        return new Endpoint(server.address(), server.client(), settings.asText());
    }

    /** The connector whose root a path is, or is under. */
    public static Optional<ConnectorFactory> mountedAt(Path path) {
        return Connectors.withFolders().stream()
                .filter(connector -> path.startsWith(Connectors.root(connector)))
                .findFirst();
    }

    private List<String> list(ConnectorFactory connector, Path path, boolean asksServer) throws IOException {
        int rootDepth = Path.of(Connectors.root(connector)).getNameCount();
        int depth = path.getNameCount() - rootDepth;
        if (depth == 0) {
            return servers.of(connector).keySet().stream()
                    .sorted()
                    .map(name -> name + "/")
                    .toList();
        }
        Endpoint server = servers.get(connector, path.getName(rootDepth).toString());
        String items = Connectors.folder(connector).orElseThrow();
        if (depth > 2 || (depth == 2 && !path.endsWith(items))) {
            throw new IOException(path + " is no folder");
        }
        if (depth == 1 || !asksServer) {
            return List.of(items + "/");
        }
        Optional<BorrowedConnections> borrowed = connector.borrowedConnections();
        return borrowed.isPresent()
                ? borrowed.get().list(server, LIST_TIMEOUT)
                : connector.connectionType().orElseThrow().list(server, LIST_TIMEOUT);
    }
}
