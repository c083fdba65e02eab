package io.millrace.pipelines.internal.endpoint;

import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.internal.Suggestions;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Kafka clusters and databases that have names, and the clients' settings for addresses that have none. Immutable.
 *
 * @param mend says how to name one that is missing; {@code %s} stands for the flag that does
 */
public record NamedServers(
        Map<String, Server> clusters,
        Map<String, Server> databases,
        ClientSettings kafkaSettings,
        ClientSettings jdbcSettings,
        String mend) {
    public static final String KAFKA_ROOT = "/dev/kafka";

    public static final NamedServers NONE =
            new NamedServers(Map.of(), Map.of(), ClientSettings.none(), ClientSettings.none(), "name it with %s");

    /** The pattern of a cluster's or a database's name. */
    public static final String NAME = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}";

    private static final Pattern TOPIC_PATH =
            Pattern.compile("/dev/kafka/([^/?]+)/topics/([^/?]+(?:\\?.*)?)", Pattern.DOTALL);

    /** The address of a cluster or a database, and its client's settings. */
    public record Server(String address, ClientSettings settings) {}

    public Server cluster(String name) {
        return named("Kafka cluster", name, clusters, "--kafka " + name + "=HOST:PORT");
    }

    /** That of a source's or a sink's connection, or else of its path. */
    public Server database(NodeSettings settings) {
        return settings.value("connection")
                .map(name -> named(
                        "database connection",
                        name,
                        databases,
                        "--database " + name + "=jdbc:postgresql://HOST/DATABASE"))
                .orElseGet(() -> new Server(settings.value("path").orElseThrow(), jdbcSettings));
    }

    /** A topic's path or address, as a whole {@code kafka://} address. */
    public Server topic(String path) {
        if (!path.startsWith(KAFKA_ROOT)) {
            return new Server(path, kafkaSettings);
        }
        Matcher parts = TOPIC_PATH.matcher(path);
        if (!parts.matches()) {
            throw new UsageException(path + " is no topic: write " + KAFKA_ROOT + "/CLUSTER/topics/TOPIC");
        }
        Server cluster = cluster(parts.group(1));
        return new Server("kafka://" + cluster.address + "/" + parts.group(2), cluster.settings);
    }

    private Server named(String kind, String name, Map<String, Server> known, String flag) {
        Server server = known.get(name);
        if (server == null) {
            throw new UsageException(
                    "there is no " + kind + " " + Span.quote(name) + ": " + mend.replace("%s", flag) + "."
                            + (known.isEmpty()
                                    ? ""
                                    : " " + Suggestions.hint(name, new TreeSet<>(known.keySet()), "known ones")));
        }
        return server;
    }
}
