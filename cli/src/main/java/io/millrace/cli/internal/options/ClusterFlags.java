package io.millrace.cli.internal.options;

import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.engine.ClientSettings;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.KafkaAddress;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name Kafka clusters and databases, and give their clients' settings. */
public final class ClusterFlags {
    @Option(
            names = "--kafka",
            paramLabel = "NAME=HOST:PORT",
            description = "A cluster, whose topics are then /dev/kafka/NAME/topics/TOPIC.")
    private List<String> clusters = new ArrayList<>();

    @Option(
            names = "--database",
            paramLabel = "NAME=JDBC_URL",
            description = "A database, for a pipeline file's \"connection\".")
    private List<String> databases = new ArrayList<>();

    @Option(names = "--schema-registry", paramLabel = "URL", description = "Where the schemas of Avro messages are.")
    private @Nullable String registry;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Properties for Kafka's clients, such as SASL and TLS. $${VAR} is an environment variable.")
    private @Nullable Path kafkaFile;

    @Option(
            names = "--jdbc-config",
            paramLabel = "FILE",
            description = "The same for the database's driver, such as user and password.")
    private @Nullable Path jdbcFile;

    private @Nullable NamedServers servers;

    /** It reads each file once, since that may be a pipe. */
    public NamedServers servers() {
        if (servers == null) {
            ClientSettings kafka =
                    registry == null ? read(kafkaFile) : read(kafkaFile).with(Registry.URL, registry);
            ClientSettings jdbc = read(jdbcFile);
            servers = new NamedServers(
                    named(
                            "--kafka",
                            "local=localhost:9092",
                            clusters,
                            kafka,
                            address -> KafkaAddress.ofOutput("kafka://" + address + "/topic")),
                    named(
                            "--database",
                            "risk=jdbc:postgresql://localhost/risk",
                            databases,
                            jdbc,
                            address -> UsageException.wording(() -> JdbcDatabase.at(address))),
                    kafka,
                    jdbc,
                    NamedServers.NONE.mend());
        }
        return servers;
    }

    private static Map<String, NamedServers.Server> named(
            String option, String example, List<String> given, ClientSettings settings, Consumer<String> check) {
        Map<String, NamedServers.Server> named = new TreeMap<>();
        for (String each : given) {
            String[] parts = each.split("=", 2);
            if (parts.length < 2 || !parts[0].matches(NamedServers.NAME) || named.containsKey(parts[0])) {
                throw new UsageException(option + " can't be '" + each
                        + "': give each a name of its own and an address, as in " + example);
            }
            String address = parts[1].replaceFirst("^kafka://", "");
            check.accept(address);
            named.put(parts[0], new NamedServers.Server(address, settings));
        }
        return named;
    }

    private static ClientSettings read(@Nullable Path file) {
        try {
            return file == null ? ClientSettings.none() : ClientSettings.read(file);
        } catch (IOException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
