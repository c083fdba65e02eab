package io.millrace.server.internal.access;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.internal.Suggestions;
import io.millrace.server.internal.api.Connection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The settings that a connection may have. Clients have others that load classes, run logins through directories, or read and write any
 * file, which would undo the allowed folders. Those are for the server's own command line.
 */
final class ClientRules {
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
    private static final List<String> OF_KAFKA = Stream.of(
                    Stream.of(
                            "security.protocol",
                            "sasl.mechanism",
                            "sasl.jaas.config",
                            "schema.registry.url",
                            "basic.auth.credentials.source",
                            "basic.auth.user.info",
                            "bearer.auth.token",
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
    private static final List<String> OF_POSTGRES = List.of(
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

    private static final Pattern FILE = Pattern.compile(".*\\.location|ssl(rootcert|cert|key)");
    private static final Pattern PASSWORD_LOGIN = Pattern.compile(
            "\\s*+org\\.apache\\.kafka\\.common\\.security\\.(?:plain\\.Plain|scram\\.Scram)LoginModule\\s++required(?:\\s++\\w++\\s*+=\\s*+(?:"
                    + "\"(?:[^\"\\\\\\r\\n]|\\\\.)*+\"|'(?:[^'\\\\\\r\\n]|\\\\.)*+'|\\w++))*+\\s*+;\\s*+");

    private ClientRules() {}

    static void check(Connection connection, FileGuard files) throws IOException {
        List<String> known = connection.getKind() == Connection.Kind.KAFKA ? OF_KAFKA : OF_POSTGRES;
        for (Map.Entry<String, String> setting : connection.getSettingsMap().entrySet()) {
            String name = setting.getKey();
            if (!known.contains(name)) {
                throw new UsageException("a connection can't have the setting " + Span.quote(name) + ". "
                        + Suggestions.hint(name, known, "allowed ones")
                        + " Others go on the server's command line, in --kafka-config or --jdbc-config");
            }
            if (FILE.matcher(name).matches()) {
                files.check(Path.of(setting.getValue()));
            }
            if (name.equals("sasl.jaas.config")
                    && !PASSWORD_LOGIN.matcher(setting.getValue()).matches()) {
                throw new UsageException(
                        "a connection's sasl.jaas.config is one line for PLAIN or SCRAM: "
                                + "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"NAME\" password=\"PASSWORD\";");
            }
        }
    }
}
