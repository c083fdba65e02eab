package io.millrace.pipelines.internal.endpoint;

import io.millrace.connectors.kafka.internal.client.TopicList;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tree in which paths name files and topics, seen from a working folder. Immutable.
 *
 * @param folder where relative paths start: a folder, one under {@code /dev/kafka}, or the empty path for the process's own
 */
public record PathResolver(Path folder, NamedServers servers) {
    private static final Duration LIST_TIMEOUT = Duration.ofSeconds(5);
    private static final Path KAFKA_ROOT = Path.of(NamedServers.KAFKA_ROOT);

    /** The path as it is named from anywhere in this process. An address, and the dash of a standard stream, stay as they are. */
    public String resolve(String path) {
        if (path.equals("-") || (!path.startsWith("/") && Addresses.isServer(path))) {
            return path;
        }
        try {
            Path whole = folder.resolve(
                    path.matches("(?s)~(/.*)?") ? System.getProperty("user.home") + path.substring(1) : path);
            return (whole.startsWith(KAFKA_ROOT) || whole.normalize().startsWith(KAFKA_ROOT)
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
        if (other.startsWith(KAFKA_ROOT)) {
            ofKafka(other, false);
        } else if (!Files.isDirectory(other)) {
            throw new IOException(path + " is no folder");
        }
        return new PathResolver(other, servers);
    }

    /** The names in a folder, in order. Those of folders end in a slash. */
    public List<String> list(String path) throws IOException {
        Path whole = Path.of(resolve(path)).toAbsolutePath().normalize();
        if (whole.startsWith(KAFKA_ROOT)) {
            return ofKafka(whole, true);
        }
        if (!Files.isDirectory(whole)) {
            throw new IOException(path + " is no folder");
        }
        try (Stream<Path> entries = Files.list(whole)) {
            return Stream.concat(
                            entries.map(entry -> entry.getFileName() + (Files.isDirectory(entry) ? "/" : "")),
                            Stream.of("kafka/").filter(unused -> whole.equals(KAFKA_ROOT.getParent())))
                    .sorted()
                    .toList();
        }
    }

    /** What tells a source's or a sink's file or topic from any other, however its path is spelt. Empty for any other kind. */
    public Optional<String> identity(NodeSettings settings) throws IOException {
        String path = resolve(settings.value("path").orElse("-"));
        if (Addresses.isKafka(path)) {
            KafkaAddress address = KafkaAddress.ofInput(servers.topic(path).address());
            return Optional.of("kafka://" + address.servers().toLowerCase(Locale.ROOT) + "/" + address.topic());
        }
        if (path.equals("-")
                || Addresses.isServer(path)
                || (Files.exists(Path.of(path)) && !Files.isRegularFile(Path.of(path)))) {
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

    private List<String> ofKafka(Path path, boolean listsTopics) throws IOException {
        int depth = path.getNameCount() - KAFKA_ROOT.getNameCount();
        if (depth == 0) {
            return servers.clusters().keySet().stream()
                    .sorted()
                    .map(name -> name + "/")
                    .toList();
        }
        NamedServers.Server cluster =
                servers.cluster(path.getName(KAFKA_ROOT.getNameCount()).toString());
        if (depth > 2 || (depth == 2 && !path.endsWith("topics"))) {
            throw new IOException(path + " is no folder");
        }
        return depth == 1 || !listsTopics
                ? List.of("topics/")
                : TopicList.list(KafkaAddress.withPorts(cluster.address()), cluster.settings(), LIST_TIMEOUT);
    }
}
