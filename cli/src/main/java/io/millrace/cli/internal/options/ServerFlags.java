package io.millrace.cli.internal.options;

import io.millrace.engine.JobOptions;
import io.millrace.pipelines.internal.Addresses;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.NodeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options for Kafka and for databases. */
public final class ServerFlags {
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

    @Mixin
    private final ClusterFlags clusters = new ClusterFlags();

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "How long a server may be away before the job fails. Default: 5m.")
    private @Nullable String retryFor;

    public JobOptions addTo(JobOptions options) {
        return retryFor == null ? options : options.retryFor(OptionValues.duration("--retry-for", retryFor));
    }

    public PathResolver places() {
        return new PathResolver(Path.of(""), clusters.servers());
    }

    /** What they add to the settings of the results' sink. It refuses what would be left unused. */
    NodeSettings ofResults(Optional<String> results) {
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
        return NodeSettings.NONE
                .with("table", outputTable)
                .with(
                        "key",
                        key.stream().map(field -> SourcedText.of(field.strip())).toList());
    }

    /** Refuses a table's query that would be left unused, and an output that would feed an input. */
    void check(List<NamedInput> inputs, List<String> outputs) throws IOException {
        for (String query : tableQueries) {
            if (inputs.stream()
                    .noneMatch(input ->
                            input.address().filter(Addresses::isDatabase).isPresent() && isFor(query, input.name()))) {
                throw new UsageException("--table-query can't be '" + query
                        + "': give NAME=SQL, with the name of a --table NAME=jdbc:...");
            }
        }
        for (NamedInput input : inputs) {
            for (String output : outputs) {
                if (Addresses.isKafka(output)
                        && input.address().isPresent()
                        && identity(output).equals(identity(input.address().get()))) {
                    throw new UsageException("'" + input.name() + "' would read what the job writes to " + output
                            + ": name another topic");
                }
            }
        }
    }

    /** What they add to the settings of an input. */
    public NodeSettings ofInput(String name) {
        return NodeSettings.NONE.with(
                "query",
                tableQueries.stream()
                        .filter(each -> isFor(each, name))
                        .map(each -> each.substring(each.indexOf('=') + 1))
                        .reduce((earlier, later) -> later)
                        .orElse(null));
    }

    private Optional<String> identity(String address) throws IOException {
        return places().identity(NodeSettings.NONE.with("path", address));
    }

    private static boolean isFor(String tableQuery, String input) {
        return tableQuery.contains("=") && tableQuery.split("=", 2)[0].strip().equalsIgnoreCase(input);
    }
}
