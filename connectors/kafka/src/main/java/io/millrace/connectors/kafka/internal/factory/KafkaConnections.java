package io.millrace.connectors.kafka.internal.factory;

import io.millrace.connectors.api.CommandFlag;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.Endpoint;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.connectors.kafka.internal.client.TopicList;
import io.millrace.engine.ClientSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Named clusters, whose topics are {@code /dev/kafka/NAME/topics/TOPIC}. */
final class KafkaConnections implements ConnectionType {
    private static final List<String> OF_TLS = List.of(
            "ssl.enabled.protocols",
            "ssl.endpoint.identification.algorithm",
            "ssl.key.password",
            "ssl.keystore.certificate.chain",
            "ssl.keystore.key",
            "ssl.keystore.location",
            "ssl.keystore.password",
            "ssl.keystore.type",
            "ssl.protocol",
            "ssl.truststore.certificates",
            "ssl.truststore.location",
            "ssl.truststore.password",
            "ssl.truststore.type");

    private static final String PASSWORD_LOGIN =
            "\\s*+org\\.apache\\.kafka\\.common\\.security\\.(?:plain\\.Plain|scram\\.Scram)LoginModule\\s++required(?:\\s++\\w++\\s*+=\\s*+(?:"
                    + "\"(?:[^\"\\\\\\r\\n]|\\\\.)*+\"|'(?:[^'\\\\\\r\\n]|\\\\.)*+'|\\w++))*+\\s*+;\\s*+";

    @Override
    public Labels labels() {
        return new Labels(
                "kafka",
                "Kafka",
                "Kafka cluster",
                "HOST:PORT",
                "local=localhost:9092",
                new CommandFlag(
                        "--kafka", "NAME=HOST:PORT", "A cluster, whose topics are then /dev/kafka/NAME/topics/TOPIC."),
                new CommandFlag(
                        "--kafka-config",
                        "FILE",
                        "Properties for Kafka's clients, such as SASL and TLS. ${VAR} is an environment variable."));
    }

    @Override
    public Optional<String> folder() {
        return Optional.of("topics");
    }

    @Override
    public Endpoint parse(String address) {
        return new Endpoint(
                KafkaAddress.ofOutput("kafka://" + address + "/topic").servers(), ClientSettings.none());
    }

    @Override
    public String checkHealth(Endpoint server, Duration timeout) throws IOException {
        return "Kafka; topics: " + list(server, timeout).size();
    }

    @Override
    public List<String> list(Endpoint server, Duration timeout) throws IOException {
        return TopicList.list(KafkaAddress.withPorts(server.address()), server.client(), timeout);
    }

    @Override
    public List<String> allowedSettings() {
        return Stream.of(
                        Stream.of(
                                "security.protocol",
                                "sasl.mechanism",
                                "sasl.jaas.config",
                                "schema.registry.url",
                                "basic.auth.credentials.source",
                                "basic.auth.user.info",
                                "bearer.auth.credentials.source",
                                "bearer.auth.token",
                                Registry.ISSUER_URL,
                                "bearer.auth.client.id",
                                "bearer.auth.client.secret",
                                "bearer.auth.scope",
                                "bearer.auth.logical.cluster",
                                "bearer.auth.identity.pool.id",
                                "batch.size",
                                "client.dns.lookup",
                                "client.id",
                                "client.rack",
                                "compression.type",
                                "default.api.timeout.ms",
                                "delivery.timeout.ms",
                                "fetch.max.bytes",
                                "linger.ms",
                                "max.block.ms",
                                "max.partition.fetch.bytes",
                                "max.poll.records",
                                "max.request.size",
                                "request.timeout.ms",
                                "transaction.timeout.ms",
                                "transactional.id"),
                        OF_TLS.stream(),
                        OF_TLS.stream().map(name -> "schema.registry." + name))
                .flatMap(names -> names)
                .toList();
    }

    @Override
    public boolean isFile(String setting) {
        return setting.endsWith(".location");
    }

    /** Other login modules load classes or ask a directory. */
    @Override
    public void checkSetting(String name, String value) {
        if (name.equals("sasl.jaas.config") && !value.matches(PASSWORD_LOGIN)) {
            throw new IllegalArgumentException(
                    "a connection's sasl.jaas.config is one line for PLAIN or SCRAM: "
                            + "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"NAME\" password=\"PASSWORD\";");
        }
    }

    @Override
    public Map<String, CommandFlag> addressSettings() {
        return Map.of(
                Registry.URL, new CommandFlag("--schema-registry", "URL", "Where the schemas of Avro messages are."));
    }

    @Override
    public boolean isAddress(String setting) {
        return setting.equals(Registry.URL) || setting.equals(Registry.ISSUER_URL);
    }
}
