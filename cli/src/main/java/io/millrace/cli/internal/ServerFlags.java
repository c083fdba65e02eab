package io.millrace.cli.internal;

import io.millrace.connectors.jdbc.JdbcLookup;
import io.millrace.connectors.jdbc.JdbcOutput;
import io.millrace.connectors.kafka.internal.Columns;
import io.millrace.connectors.kafka.internal.Reading;
import io.millrace.connectors.kafka.internal.TopicSource;
import io.millrace.connectors.kafka.internal.avro.Registry;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options for Kafka and for databases, and the sources and sinks that they make. */
final class ServerFlags {
    @Option(names = "--output-table", paramLabel = "NAME", description = "The table for an --output of jdbc:...")
    private @Nullable String outputTable;

    @Option(
            names = "--key",
            paramLabel = "FIELD",
            split = ",",
            description = "The results' fields that key a topic's messages, or that a table is upserted by.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--table-query",
            paramLabel = "NAME=SQL",
            description = "The query for a --table of jdbc:... Default: all of the database's table NAME.")
    private List<String> tableQueries = new ArrayList<>();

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

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "How long a server may be away before the job fails. Default: 5m.")
    private @Nullable String retryFor;

    private final Map<Path, ClientSettings> settingsByFile = new HashMap<>();

    JobOptions addTo(JobOptions options) {
        return retryFor == null ? options : options.retryFor(Choices.duration("--retry-for", retryFor));
    }

    /** Refuses what would be left unused, and an output that would feed an input. */
    void check(List<NamedInput> inputs, Optional<String> results, List<String> outputs) {
        if (results.filter(Addresses::isDatabase).isPresent() != (outputTable != null)) {
            throw new UsageException(
                    outputTable == null
                            ? "the results need a table in the database: add --output-table NAME"
                            : "--output-table is for a database: add --output jdbc:postgresql://HOST/DATABASE");
        }
        if (!key.isEmpty() && results.isEmpty()) {
            throw new UsageException(
                    "--key is for an --output that is a topic or a database: give one, or leave it out");
        }
        for (String query : tableQueries) {
            if (inputs.stream()
                    .noneMatch(input ->
                            input.address().filter(Addresses::isDatabase).isPresent() && isFor(query, input))) {
                throw new UsageException("--table-query can't be '" + query
                        + "': give NAME=SQL, with the name of a --table NAME=jdbc:...");
            }
        }
        for (NamedInput input : inputs) {
            for (String output : outputs) {
                if (Addresses.isKafka(output)
                        && input.address()
                                .filter(Addresses::isKafka)
                                .filter(address ->
                                        KafkaAddress.ofInput(address).isSameTopic(KafkaAddress.ofOutput(output)))
                                .isPresent()) {
                    throw new UsageException("'" + input.name() + "' would read what the job writes to " + output
                            + ": name another topic");
                }
            }
        }
    }

    /** A journal's schema holds, whatever the topic's first message or its registry says now. */
    Source open(NamedInput input, ReadFlags flags, Terminal terminal, Optional<Schema> recorded) throws IOException {
        String address = input.address().orElseThrow();
        if (Addresses.isDatabase(address)) {
            return lookup(input, address).open();
        }
        KafkaAddress kafka = KafkaAddress.ofInput(address);
        Reading reading = kafka.reading(input.isTable());
        return TopicSource.of(
                kafka.topic(kafkaSettings()),
                reading,
                new Columns(recorded.orElse(null), flags.ofMessages(input, "topic " + kafka.topic(), terminal)));
    }

    Sink results(String address, Schema schema) {
        String[] fields = key.stream().map(String::strip).toArray(String[]::new);
        for (String field : fields) {
            try {
                schema.field(field);
            } catch (IllegalArgumentException e) {
                throw new UsageException("--key names a field of the results, and " + e.getMessage());
            }
        }
        return Addresses.isKafka(address)
                ? KafkaAddress.ofOutput(address)
                        .output()
                        .settings(kafkaSettings())
                        .key(fields)
                        .sink()
                : UsageException.wording(() -> JdbcOutput.of(address, String.valueOf(outputTable)))
                        .settings(settingsIn(jdbcFile))
                        .key(fields)
                        .sink();
    }

    /** For late rows and dead letters. */
    Sink aside(String address) {
        if (!Addresses.isKafka(address)) {
            throw new UsageException("a database is for the results: give late or bad rows a file or a topic");
        }
        return KafkaAddress.ofOutput(address).output().settings(kafkaSettings()).sink();
    }

    private JdbcLookup lookup(NamedInput input, String address) {
        if (!input.isTable()) {
            throw new UsageException("a database gives a table to look rows up in, and '" + input.name()
                    + "' is a stream: JOIN to it, and give it with --table");
        }
        String query = tableQueries.stream()
                .filter(each -> isFor(each, input))
                .map(each -> each.substring(each.indexOf('=') + 1))
                .reduce((earlier, later) -> later)
                .orElse("SELECT * FROM \""
                        + input.name().toLowerCase(Locale.ROOT).replace("\"", "\"\"") + '"');
        JdbcLookup lookup =
                UsageException.wording(() -> JdbcLookup.of(address, query)).settings(settingsIn(jdbcFile));
        return input.declared().map(lookup::schema).orElse(lookup);
    }

    private static boolean isFor(String tableQuery, NamedInput input) {
        return tableQuery.contains("=") && tableQuery.split("=", 2)[0].strip().equalsIgnoreCase(input.name());
    }

    private ClientSettings kafkaSettings() {
        return registry == null ? settingsIn(kafkaFile) : settingsIn(kafkaFile).with(Registry.URL, registry);
    }

    /** Once for all inputs and outputs, since the file may be a pipe. */
    private ClientSettings settingsIn(@Nullable Path file) {
        return file == null ? ClientSettings.none() : settingsByFile.computeIfAbsent(file, ServerFlags::read);
    }

    private static ClientSettings read(Path file) {
        try {
            return ClientSettings.read(file);
        } catch (IOException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
